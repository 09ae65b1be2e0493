/** Fitting users' names into a chart, so that they can still be told apart. */
import { least } from "d3-array";
import { html, svg } from "./dom";
import { textWidth } from "./format";

const GAP = "…";

/** Each word keeps the separators that follow it. A date or a time is one word. */
export const wordsOf = (name: string): string[] =>
  name.split(
    /(?<=[^\S\u00a0]|[_/:-]|\D\.)(?![\s_/:.-])(?<!(?:^|\s)-)(?!(?<=\d[/:-])\d)|(?<=\p{Ll})(?=\p{Lu})/u,
  );

const lettersOf = (word: string): string[] =>
  Array.from(new Intl.Segmenter().segment(word), (each) => each.segment);

/** Lines that join to the whole text. Only a word that is wider than a line is broken. */
export function breakLines(text: string, width: number, size = 11): string[] {
  const fits = (line: string) => textWidth(line.trimEnd(), size) <= width;
  if (fits(text)) return [text];
  const lines = [""];
  for (const piece of wordsOf(text).flatMap((word) => (fits(word) ? word : lettersOf(word)))) {
    if (lines.at(-1) && !fits(lines.at(-1) + piece)) lines.push(piece);
    else lines[lines.length - 1] += piece;
  }
  return lines;
}

/** Text of the page that may also break between the words of a name_like_this. */
export const wrapping = (text: string, names?: string) =>
  html(
    "span",
    { class: names, dir: "auto" },
    text.split(/(?<=_)(?!_)/).flatMap((word, at) => [at > 0 && html("wbr"), word]),
  );

/** Leave out pieces in the given order, with one gap for each run of them, until the rest fits. */
function thin(pieces: string[], order: number[], fits: (text: string) => boolean): string {
  const kept = [...pieces];
  const text = () => kept.join("").replace(/…+/g, GAP);
  for (const at of order.slice(0, -1)) {
    if (fits(text())) break;
    kept[at] = GAP;
  }
  return text();
}

/** From a share of the way through them, outwards. */
const outwards = (pieces: string[], share: number): number[] => {
  const distance = (at: number) => Math.abs(at - share * pieces.length);
  return [...pieces.keys()].sort((one, other) => distance(one) - distance(other));
};

/** A few of a name's words that no other name has all of. */
function tellingWords(own: Set<string>, all: Set<string>[]): Set<string> {
  const telling = new Set<string>();
  for (let rivals = all; ; ) {
    const sharing = (word: string) => rivals.filter((other) => other.has(word));
    const word = least(own, (each) => sharing(each).length);
    if (word === undefined || sharing(word).length === rivals.length) return telling;
    telling.add(word);
    rivals = sharing(word);
  }
}

/**
 * Each name's lines. A name that needs more than `most` loses the words that it shares with the
 * most other names, last those that tell it from them, and then its middle. `dress` adds text that
 * must stay, such as a value.
 */
export function fitNames(
  names: string[],
  width: number,
  most = 1,
  size = 11,
  dress = (name: string, _at: number) => name,
): string[][] {
  const stem = (word: string) => word.replace(/[\s_/:.-]+$/, "");
  const all = [...new Set(names)].map((name) => new Set(wordsOf(name).map(stem)));
  return names.map((name, at) => {
    const lines = (text: string) => breakLines(dress(text, at), width, size);
    const fits = (text: string) =>
      textWidth(dress(text, at), size) <= 1.1 * most * width && lines(text).length <= most;
    if (fits(name)) return lines(name);
    const words = wordsOf(name);
    const telling = tellingWords(new Set(words.map(stem)), all);
    const shared = words
      .map(stem)
      .map((word) => (telling.has(word) ? 0 : all.filter((other) => other.has(word)).length));
    // Names mostly differ towards their ends.
    const order = outwards(words, 0.3).sort((one, other) => shared[other] - shared[one]);
    const letters = lettersOf(thin(words, order, fits));
    return lines(thin(letters, outwards(letters, 0.5), fits));
  });
}

/** A name on one line, with no others to be told from. */
export const fitName = (name: string, width: number, size = 11): string =>
  fitNames([name], width, 1, size)[0][0];

/** Lines that are centred on the height `y`. If they are not the `whole` name, hovering tells it. */
export function nameLabel(
  lines: string[],
  whole: string,
  { x, y, ...attributes }: { x: number; y: number; class: string },
  leading = 13,
) {
  const top = y + 4 - (leading * (lines.length - 1)) / 2;
  return svg(
    "text",
    attributes,
    lines.map((line, at) => svg("tspan", { x, y: top + leading * at }, line)),
    lines.join("") !== whole && svg("title", {}, whole),
  );
}
