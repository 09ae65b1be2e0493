/** Element builders. Children that are strings become text nodes, never markup. */
export type Child = Node | string | null | undefined | false;
type Attributes = Record<
  string,
  string | number | boolean | null | undefined | ((event: never) => void)
>;

export function set<E extends Element>(element: E, attributes: Attributes): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function")
      element.addEventListener(name.slice(2), value as EventListener);
    else if (value == null || (value === false && !name.startsWith("aria-")))
      element.removeAttribute(name);
    else if (name === "class")
      element.setAttribute(name, String(value).replace(/\S+/g, "shandy-$&"));
    else element.setAttribute(name, String(value));
  }
  return element;
}

/** Replace an element's children, keeping the focus on the one with the same `data-key`. */
export function fill<E extends Element>(element: E, ...children: (Child | Child[])[]): E {
  const focused = element.firstChild && element.querySelector(":focus")?.getAttribute("data-key");
  element.replaceChildren(...children.flat().filter((child): child is Node | string => !!child));
  if (focused) {
    element.querySelector<HTMLElement>(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
  }
  return element;
}

/** Class names are given without their `shandy-` prefix. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Child | Child[])[]
): HTMLElementTagNameMap[Tag] {
  return fill(set(document.createElement(tag), attributes), ...children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Child | Child[])[]
): SVGElementTagNameMap[Tag] {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(set(element, attributes), ...children);
}

/** A mark with the colour of its class, unless one is given. */
export const path = (names: string, d: string, color?: string) =>
  svg("path", { class: names, d, style: color && `stroke:${color}` });

export const dot = (names: string, { x, y }: { x: number; y: number }, r = 4) =>
  Number.isFinite(x + y) && svg("circle", { class: `dot ${names}`, cx: x, cy: y, r });

/** The names that apply, as one attribute. */
export const classes = (...names: unknown[]): string => names.filter(Boolean).join(" ");

export const div = (names: string, ...children: (Child | Child[])[]) =>
  html("div", { class: names }, ...children);

export const span = (names: string, ...children: (Child | Child[])[]) =>
  html("span", { class: names }, ...children);

/** One line of a user's text, cut short if need be and whole on hover. */
export const clipped = (text: string, names = "") =>
  html("span", { class: `clipped ${names}`, title: text, dir: "auto" }, text);

export function button(label: Child | Child[], onclick: () => void, attributes: Attributes = {}) {
  return html("button", { type: "button", class: "button", onclick, ...attributes }, label);
}

/** Attributes that make one of a list of items act as a button, with arrow keys between them. */
export function listItem(key: string | number, isEntry: boolean, press: (event: UIEvent) => void) {
  return {
    "data-key": key,
    tabindex: isEntry ? 0 : -1,
    onclick: press,
    onkeydown(event: KeyboardEvent) {
      const item = event.currentTarget as Element;
      const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
      if (step) {
        const items = [
          ...((item.closest("thead") ?? item.parentNode)?.querySelectorAll<HTMLElement>(
            "[data-key]",
          ) ?? []),
        ];
        items[items.indexOf(item as HTMLElement) + step]?.focus();
      } else if (event.key === "Enter" || event.key === " ") press(event);
      else return;
      event.preventDefault();
    },
  };
}

/** Run `act` once per animation frame, with the latest argument. */
export function perFrame<T>(act: (latest: T) => void): (value: T) => void {
  let waiting: [T] | null = null;
  return (value) => {
    if (!waiting) {
      requestAnimationFrame(() => {
        const [latest] = waiting as [T];
        waiting = null;
        act(latest);
      });
    }
    waiting = [value];
  };
}

export function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
