import texts from "../../src/shandy/render/captions.json";

/** Words that Python's charts and previews use too, with each `{}` filled in. */
export const caption = (name: keyof typeof texts, ...blanks: (string | undefined)[]): string =>
  texts[name].replaceAll("{}", () => blanks.shift() ?? "");

export const inSentence = (title: string): string =>
  title.slice(0, 1).toLowerCase() + title.slice(1);
