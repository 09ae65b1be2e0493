import { type Child, div, dot, fill, html, perFrame, set, svg } from "./dom";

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

export interface Gestures {
  /** The pointer moved without a button down, or left (null). */
  hover(at: Point | null): void;
  click?(at: Point): void;
  /** Called at the start of a drag; gives what to do as it goes on and as it ends. */
  drag?(from: Point): ((to: Point, isDone: boolean) => void) | undefined;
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

/** A canvas under a drawing, redrawn when its size, its data or the theme changes. */
export class Surface {
  readonly canvas = html("canvas");
  /** Axes, marks that follow the settings, and marks that follow the pointer. */
  readonly back = svg("g");
  readonly front = svg("g");
  readonly cursor = svg("g", { class: "cursor" });
  readonly drawing = svg("svg", {}, this.back, this.front);
  readonly element: HTMLElement;
  width = 0;
  height = 0;
  private tooltip = html("div", { class: "tooltip", hidden: true, "aria-live": "polite" });

  constructor(
    private draw: () => void,
    names = "",
  ) {
    // The cursor has a layer of its own, so that moving it repaints nothing else.
    const above = svg("svg", { class: "above" }, this.cursor);
    this.element = div(`surface ${names}`, this.canvas, this.drawing, above, this.tooltip);
    const resize = ({ width, height }: DOMRectReadOnly) => {
      [this.width, this.height] = [Math.floor(width), Math.floor(height)];
      this.redraw();
    };
    const repaint = () =>
      resize(new DOMRect(0, 0, this.element.clientWidth, this.element.clientHeight));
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

  /** Grow by some pixels, for a long legend. */
  reserve(pixels: number): void {
    const grow = () => this.element.style.setProperty("--shandy-extra", `${pixels}px`);
    // Not at once, because this may be called while a change of size is being handled.
    if (this.element.closest(".shandy-unfolded")) grow();
    else requestAnimationFrame(grow);
  }

  describe(text: string): void {
    set(this.element, { "aria-label": text });
  }

  /** Lay the canvas over a box, with one pixel per pixel of the screen. */
  pen(box: Box): CanvasRenderingContext2D {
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
  tell(at: Point, heading: string, ...lines: Child[]): void {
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

  listen(gestures: Gestures): void {
    const { element } = this;
    const place = (event: MouseEvent): Point => {
      const { left, top } = element.getBoundingClientRect();
      return { x: event.clientX - left, y: event.clientY - top };
    };
    let press: Point | null = null;
    let dragging: ((to: Point, isDone: boolean) => void) | undefined;
    const move = perFrame((event: PointerEvent | null) => {
      if (!this.isVisible) return;
      const at = event && place(event);
      if (!press || !at) return gestures.hover(at);
      if (!dragging && Math.hypot(at.x - press.x, at.y - press.y) > 4) {
        this.rest();
        dragging = gestures.drag?.(press);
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
      onpointerup(event: PointerEvent) {
        if (!press) return;
        const at = place(event);
        if (Math.hypot(at.x - press.x, at.y - press.y) > 4) dragging ??= gestures.drag?.(press);
        if (dragging) dragging(at, true);
        else gestures.click?.(at);
        [press, dragging] = [null, undefined];
      },
      onkeydown(event: KeyboardEvent) {
        if (gestures.key?.(event.shiftKey ? `Shift+${event.key}` : event.key))
          event.preventDefault();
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
