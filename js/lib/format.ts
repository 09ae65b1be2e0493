/** With a true minus, or else `plus`. What rounds to zero is not negative. */
const withSign = (value: number, digits: string, plus: string): string =>
  (value < 0 && /[1-9]/.test(digits) ? "−" : plus) + digits;

/** With commas between the thousands. */
export function fixed(value: number, decimals: number, plus = ""): string {
  const digits = Math.abs(value).toFixed(Math.min(decimals, 20));
  const grouped = digits.replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
  return withSign(value, grouped, plus);
}

/** Without the zeros that end the decimals. */
export const trimmed = (text: string): string =>
  text.replace(/\.0+(?!\d)|(\.\d*[1-9])0+(?!\d)/, "$1");

export const exponential = (value: number, decimals: number, plus = ""): string =>
  withSign(value, trimmed(Math.abs(value).toExponential(decimals)), plus);

export const count = (amount: number): string => fixed(amount, 0);

export function percent(share: number): string {
  if (share > 0 && share < 0.095) return `${trimmed(fixed(100 * share, 1))}%`;
  return `${fixed(100 * share, share > 0.995 && share < 1 ? 1 : 0)}%`;
}

export const counted = (amount: number, noun: string): string =>
  `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** A number with enough digits to show three of `scale`, which is its own size by default. */
export function number(value: number, scale = value, sign = ""): string {
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(scale || value);
  if (value === 0 || size === 0) return "0";
  const power = Math.floor(Math.log10(size));
  if (power < -4 || power >= 9) {
    const digits = Math.max(0, Math.min(14, Math.floor(Math.log10(Math.abs(value))) - power));
    return exponential(value, digits + 2, sign);
  }
  const text = fixed(value, Math.max(0, 2 - power), sign);
  return /[1-9]/.test(text) ? text : text.replace(/^[+−]/, "");
}

export const signed = (value: number, scale = value): string => number(value, scale, "+");

export const SPANS: [number, string][] = [
  [86_400_000, "d"],
  [3_600_000, "h"],
  [60_000, "min"],
  [1000, "s"],
  [1, "ms"],
];

export const FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, Inter, sans-serif";

const ruler = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
ruler.font = `100px ${FONT}`;

/** With a little to spare, since small type is set slightly wider than it scales. */
export const textWidth = (text: string, size = 11): number =>
  (ruler.measureText(text).width * size) / 98;
