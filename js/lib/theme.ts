import { scaleLinear } from "d3-scale";
import { ramp as RAMP, type roles } from "../../src/shandy/render/palette.json";

export type Rgb = [number, number, number];

/** Each colour has one meaning; see `shandy.render.theme`. */
export type Role = keyof typeof roles;

export const N_GROUP_COLORS = 7;
export const css = (role: Role): string => `var(--shandy-${role})`;
export const groupRole = (at: number): Role =>
  at < N_GROUP_COLORS ? (`group${at}` as Role) : "line";
export const signRole = (value: number): Role => (value < 0 ? "down" : "up");

function hexToRgb(hex: string): Rgb {
  const digits = hex.length === 4 ? hex.replace(/\w/g, "$&$&") : hex;
  const value = Number.parseInt(digits.slice(1), 16);
  return [value >> 16, (value >> 8) & 255, value & 255];
}

/** A colour's channels, for canvases. */
export const rgb = (element: Element, role: Role): Rgb =>
  hexToRgb(getComputedStyle(element).getPropertyValue(`--shandy-${role}`).trim());

export const mix = (from: Rgb, to: Rgb, share: number): Rgb =>
  from.map((channel, at) => Math.round(channel + (to[at] - channel) * share)) as Rgb;

export const paint = (color: Rgb): string => `rgb(${color})`;

const alongRamp = scaleLinear(
  RAMP.map((_, at) => at / (RAMP.length - 1)),
  RAMP.map(hexToRgb),
);

/** Low to high values of a feature: lightness rises evenly, so it needs no colour vision. */
export const ramp = (share: number): Rgb => alongRamp(share).map(Math.round) as Rgb;

/** A lower or higher output, for -1 to 1. */
export function diverging(element: Element): (value: number) => Rgb {
  const [down, up, paper, line] = (["down", "up", "paper", "line"] as const).map((role) =>
    rgb(element, role),
  );
  const middle = mix(paper, line, 0.12);
  return (value) => mix(middle, value < 0 ? down : up, Math.min(1, Math.abs(value)));
}

function isDark(system: MediaQueryList): boolean {
  const { body, documentElement: page } = document;
  const { jpThemeLight, vscodeThemeKind } = body.dataset;
  if (jpThemeLight) return jpThemeLight === "false";
  if (vscodeThemeKind) return !vscodeThemeKind.endsWith("light");
  if ("shandyPage" in body.dataset) return system.matches;
  return page.getAttribute("theme") === "dark" || body.classList.contains("dark");
}

/** Keep `data-theme` in step with the host, and have canvases repainted when it changes. */
export function followTheme(root: HTMLElement, signal: AbortSignal): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const update = () => {
    const theme = isDark(system) ? "dark" : "light";
    if (root.dataset.theme === theme) return;
    root.dataset.theme = theme;
    for (const each of root.querySelectorAll(".shandy-surface")) {
      each.dispatchEvent(new Event("repaint"));
    }
  };
  const observer = new MutationObserver(update);
  for (const each of [document.body, document.documentElement]) {
    observer.observe(each, { attributes: true });
  }
  system.addEventListener("change", update, { signal });
  signal.addEventListener("abort", () => observer.disconnect());
  update();
}
