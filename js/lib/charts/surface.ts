import { button, type Child, div, dot, fill, html, perFrame, set, svg } from "../dom";
import type { Frame } from "./axes";
import { type Lens, resetZoom, type Side, sideAt, zoomBox, zoomByKey, zoomTo } from "./zoom";

export interface Point {
  x: number;
  y: number;
}

export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

type Dragging = (to: Point, isDone: boolean) => void;

/** Points and keys are those of the frame: see `Frame.isTurned`. */
export interface Gestures {
  /** The pointer moved without a button down, or left (null). */
  hover(at: Point | null): void;
  click?(at: Point): void;
  /** Called at the start of a drag; gives what to do as it goes on and as it ends. */
  drag?(from: Point): Dragging | undefined;
  /** Returns whether the key was used. */
  key?(key: string): boolean;
}

export const between = (from: Point, to: Point): Box => ({
  left: Math.min(from.x, to.x),
  right: Math.max(from.x, to.x),
  top: Math.min(from.y, to.y),
  bottom: Math.max(from.y, to.y),
});

export const boxRect = ({ left, right, top, bottom }: Box, names: string) =>
  svg("rect", { class: names, x: left, y: top, width: right - left, height: bottom - top });

const UNCLIPPED: Box = { left: -5e3, right: 5e3, top: -5e3, bottom: 5e3 };
const TURNED_KEYS: Record<string, string> = {
  Down: "Right",
  Up: "Left",
  Right: "Up",
  Left: "Down",
};

/** A canvas under a drawing, redrawn when its size, its data or the theme changes. */
export class Surface {
  readonly canvas = html("canvas");
  /** Axes, a histogram, marks, marks that follow the settings, and those that follow the pointer. */
  readonly back = svg("g");
  readonly strip = svg("g");
  readonly marks = svg("g");
  readonly front = svg("g");
  readonly cursor = svg("g", { class: "cursor" });
  private windows = [svg("svg", {}, this.marks, this.front), svg("svg", {}, this.cursor)];
  private turned = [svg("g", {}, this.strip, this.windows[0]), svg("g", {}, this.windows[1])];
  readonly drawing = svg("svg", {}, this.back, this.turned[0]);
  lens?: Lens;
  private box?: Frame;
  private pointed?: Point;
  private reset = button(
    "Reset zoom",
    () => this.lens && this.box && resetZoom(this.lens, this.box),
    {
      class: "chip reset",
      hidden: true,
      onpointerdown: (event: Event) => event.stopPropagation(),
    },
  );
  readonly element: HTMLElement;
  width = 0;
  height = 0;
  private tooltip = html("div", { class: "tooltip", hidden: true, "aria-live": "polite" });

  constructor(
    private draw: () => void,
    names = "",
  ) {
    // The cursor has a layer of its own, so that moving it repaints nothing else.
    const above = svg("svg", { class: "above" }, this.turned[1]);
    this.clip(UNCLIPPED);
    this.element = div(
      `surface ${names}`,
      this.canvas,
      this.drawing,
      above,
      this.reset,
      this.tooltip,
    );
    const resize = ({ width, height }: { width: number; height: number }) => {
      [this.width, this.height] = [Math.floor(width), Math.floor(height)];
      this.redraw();
    };
    const repaint = () => {
      // A host may hide the page while its theme changes, and then the last size still holds.
      const { clientWidth: width, clientHeight: height } = this.element;
      resize(width ? { width, height } : this);
    };
    set(this.element, { role: "group", onrepaint: repaint });
    new ResizeObserver(([{ contentRect }]) => resize(contentRect)).observe(this.element);
  }

  get isVisible(): boolean {
    return this.width > 40 && this.height > 20 && this.element.isConnected;
  }

  redraw(): void {
    this.rest();
    if (this.isVisible) this.draw();
  }

  look(lens: Lens): void {
    this.lens = lens;
    this.redraw();
  }

  /** Turn, clip and zoom the marks by a frame, and grow until its labels fit. */
  follow(box: Frame): void {
    this.box = box;
    const [across, up] = box.sides.map(({ isZoomed }) => isZoomed);
    this.clip({
      ...UNCLIPPED,
      ...(across && { left: box.left, right: box.right }),
      // Heights follow what a zoom across leaves in sight.
      ...((up || across) && { top: box.top, bottom: box.bottom }),
    });
    for (const layer of this.turned) set(layer, { transform: box.isTurned && "rotate(90)" });
    this.reset.hidden = !across && !up;
    this.grow("--shandy-least", box.leastHeight);
  }

  private clip({ left, right, top, bottom }: Box): void {
    const place = { x: left, y: top, width: right - left, height: bottom - top };
    for (const each of this.windows)
      set(each, { ...place, viewBox: Object.values(place).join(" ") });
  }

  /** Grow by some pixels, for a long legend. */
  reserve(pixels: number): void {
    this.grow("--shandy-extra", pixels);
  }

  private grow(property: string, pixels: number): void {
    const grow = () => this.element.style.setProperty(property, `${pixels}px`);
    // Not at once, because this may be called while a change of size is being handled.
    if (this.element.closest(".shandy-unfolded")) grow();
    else requestAnimationFrame(grow);
  }

  describe(text: string): void {
    set(this.element, { "aria-label": text });
  }

  /** Lay the canvas over a box, with one pixel per pixel of the screen. */
  pen(area: Box): CanvasRenderingContext2D {
    const { left, right, top, bottom } = area;
    const box = this.box?.isTurned
      ? { left: -bottom, right: -top, top: left, bottom: right }
      : area;
    const [width, height] = [box.right - box.left, box.bottom - box.top];
    this.canvas.style.cssText = `left:${box.left}px;top:${box.top}px;width:${width}px;height:${height}px`;
    this.canvas.width = Math.max(1, Math.round(width * devicePixelRatio));
    this.canvas.height = Math.max(1, Math.round(height * devicePixelRatio));
    return this.canvas.getContext("2d") as CanvasRenderingContext2D;
  }

  /** Mark a point with a dot, and say what is there. */
  pointAt(at: Point, heading: string, ...lines: Child[]): void {
    fill(this.cursor, dot("hovered", at));
    this.tell(at, heading, ...lines);
  }

  /** Show a tooltip near a point, on the side with more room. */
  tell(point: Point, heading: string, ...lines: Child[]): void {
    this.pointed = point;
    const at = this.box?.isTurned ? { x: -point.y, y: point.x } : point;
    const { style } = this.tooltip;
    const [isLeft, isHigh] = [at.x < this.width / 2, at.y < this.height / 2];
    style.left = isLeft ? `${at.x + 12}px` : "";
    style.right = isLeft ? "" : `${this.width - at.x + 12}px`;
    style.top = isHigh ? `${at.y + 10}px` : "";
    style.bottom = isHigh ? "" : `${this.height - at.y + 10}px`;
    const rest = lines.map((line) => line && html("div", {}, line));
    fill(this.tooltip, html("strong", { dir: "auto" }, heading), rest).hidden = false;
  }

  rest(): void {
    this.tooltip.hidden = true;
    fill(this.cursor);
  }

  /** A drag along an axis's labels zooms, and so does one in a plot that has no use for it. */
  private drag(from: Point, gestures: Gestures): Dragging | undefined {
    const { lens, box } = this;
    const side = lens && box && sideAt(box, from);
    const own = side === undefined ? gestures.drag?.(from) : undefined;
    if (own || !lens || !box) return own;
    const sides =
      side === undefined
        ? ([0, 1] as Side[]).filter((each) => box.sides[each].ruler.spacing)
        : [side];
    const isAlong = side === undefined && box.sides[1].ruler.spacing?.role === "output";
    if (isAlong) sides.splice(1);
    return (to, isDone) => {
      const area = zoomBox(box, sides, from, to);
      fill(this.cursor, !isDone && sides.length > 0 && boxRect(area, "zooming"));
      if (isDone) zoomTo(lens, box, sides, area);
    };
  }

  private isOnAxis(at: Point | null): boolean {
    return !!(at && this.lens && this.box) && sideAt(this.box as Frame, at as Point) !== undefined;
  }

  listen(gestures: Gestures): void {
    const { element } = this;
    const place = (event: MouseEvent): Point => {
      const { left, top } = element.getBoundingClientRect();
      const [x, y] = [event.clientX - left, event.clientY - top];
      return this.box?.isTurned ? { x: y, y: -x } : { x, y };
    };
    let press: Point | null = null;
    let dragging: Dragging | undefined;
    const move = perFrame((event: PointerEvent | null) => {
      if (!this.isVisible) return;
      const at = event && place(event);
      if (!press || !at) {
        const isOnAxis = element.classList.toggle("shandy-on-axis", this.isOnAxis(at));
        gestures.hover(isOnAxis ? null : at);
        if (at && isOnAxis) this.tell(at, "Drag along the axis to zoom");
        return;
      }
      if (!dragging && Math.hypot(at.x - press.x, at.y - press.y) > 4) {
        this.rest();
        dragging = this.drag(press, gestures);
      }
      dragging?.(at, false);
    });
    set(element, {
      tabindex: gestures.key && 0,
      onpointermove: move,
      onpointerleave: () => move(null),
      onblur: () => this.rest(),
      onpointerdown(event: PointerEvent) {
        if (event.button !== 0) return;
        press = place(event);
        element.setPointerCapture(event.pointerId);
      },
      onpointercancel() {
        [press, dragging] = [null, undefined];
      },
      onpointerup: (event: PointerEvent) => {
        if (!press) return;
        const at = place(event);
        if (Math.hypot(at.x - press.x, at.y - press.y) > 4) dragging ??= this.drag(press, gestures);
        if (dragging) dragging(at, true);
        else if (!this.isOnAxis(at)) gestures.click?.(at);
        [press, dragging] = [null, undefined];
      },
      onkeydown: (event: KeyboardEvent) => {
        const { lens, box } = this;
        if (event.target !== element || event.ctrlKey || event.metaKey) return;
        const key = box?.isTurned
          ? event.key.replace(/(?<=^Arrow).*/, (way) => TURNED_KEYS[way])
          : event.key;
        const isUsed =
          gestures.key?.(event.shiftKey ? `Shift+${key}` : key) ||
          (lens && box && zoomByKey(lens, box, key, this.pointed));
        if (isUsed) event.preventDefault();
      },
    });
  }
}

export const ARROWS: Record<string, Point | undefined> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** A path through points; a point that is not finite breaks it. */
export function trace(xs: ArrayLike<number>, y: (at: number) => number): string {
  let [path, command] = ["", "M"];
  for (let at = 0; at < xs.length; at++) {
    const height = y(at);
    if (Number.isFinite(height)) path += `${command}${xs[at].toFixed(1)},${height.toFixed(1)}`;
    command = Number.isFinite(height) ? "L" : "M";
  }
  return path;
}
