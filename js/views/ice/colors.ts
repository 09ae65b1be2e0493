/** The colours of ICE's lines, and the keys that explain them. */
import { upTo } from "../../lib/arrays";
import type { Key } from "../../lib/charts/axes";
import { counted } from "../../lib/format";
import { fitNames } from "../../lib/names";
import { css, groupRole, N_GROUP_COLORS, paint, type Rgb, ramp, rgb } from "../../lib/theme";
import type { Lines } from "../../lib/wire";

const LONGEST_KEY = 170;
export const OTHER_SHADE = 255;

/** Where a feature colours the lines, a split's groups go by letter. */
export const groupLetter = (at: number): string => "ABCDEFGH"[at];

export function colorKeys({ split, coloring, crowd }: Lines): (Key | false)[] {
  const groups = (split?.groups ?? []).map(({ rule, size }, at): Key => {
    const text = `${rule} (${counted(size, "row")})`;
    return coloring
      ? { text: `${groupLetter(at)}: ${text}`, color: css("ink") }
      : { text, color: css(groupRole(at)) };
  });
  if (!coloring) return groups;
  const { title, labels, shades, other, note, is_categorical } = coloring;
  const hasOthers =
    shades.includes(OTHER_SHADE) || !!crowd?.groups.some(({ shade }) => shade === OTHER_SHADE);
  const own: Key[] = is_categorical
    ? [
        { text: title },
        ...fitNames(labels, LONGEST_KEY).map(([text], at) => ({ text, color: css(groupRole(at)) })),
      ]
    : [
        {
          text: note ? `${title} (${note})` : title,
          ramp: { ends: labels, color: (share) => paint(ramp(share)) },
        },
      ];
  return [...groups, ...own, hasOthers && { text: other, color: css("line") }];
}

/** Each line's shade, and the colour of each shade. */
export function linePalette(
  { split, coloring }: Lines,
  element: Element,
): [Uint8Array, Rgb[]] | [] {
  const shades = coloring?.shades ?? (split?.groups.length ? split.membership : null);
  if (!shades) return [];
  const isRamp = coloring && !coloring.is_categorical;
  const groups = upTo(N_GROUP_COLORS + 1).map((at) => rgb(element, groupRole(at)));
  const palette = upTo(256).map((at) =>
    isRamp && at < OTHER_SHADE ? ramp(at / 254) : groups[Math.min(at, N_GROUP_COLORS)],
  );
  return [shades, palette];
}
