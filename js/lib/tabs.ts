/** Several answers to one card's question, of which one is shown. */
import { div, fill, html, listItem, set } from "./dom";
import type { KeyOf, Store } from "./store";

/** It is hidden while there is nothing to choose. */
export function tabBar<T>(
  store: Store,
  label: string,
  options: [T, string][],
  read: () => T,
  choose: (value: T) => void,
  isOffered: (value: T) => unknown = () => true,
): HTMLElement {
  const bar = html("div", { class: "card-tabs", role: "tablist", "aria-label": label });
  store.watch(
    () => [read(), options.filter(([value]) => isOffered(value))],
    (chosen, offered) => {
      const tab = ([value, name]: [T, string]) => {
        const keys = listItem(name, value === chosen, () => choose(value));
        const state = { role: "tab", "aria-selected": value === chosen };
        return html("button", { type: "button", class: "card-tab", ...state, ...keys }, name);
      };
      fill(set(bar, { hidden: offered.length < 2 }), offered.map(tab));
    },
  );
  return bar;
}

export interface Tab {
  name: string;
  /** The setting that is on while the tab is open, so that Python computes only what is seen. */
  key: KeyOf<boolean>;
  isOffered(): unknown;
  build(): HTMLElement;
}

/** Cards that take turns in the place of `first`. Each is built when it is first opened. */
export function tabbedCards(store: Store, name: string, first: HTMLElement, tabs: Tab[]) {
  const shown = () => tabs.find((tab) => store.value(tab.key) && tab.isOffered());
  const open = (chosen?: Tab) =>
    store.assign(Object.fromEntries(tabs.map((tab) => [tab.key, tab === chosen])));
  const options = [undefined, ...tabs].map((tab): [Tab | undefined, string] => [
    tab,
    tab?.name ?? name,
  ]);
  const bar = tabBar(store, "Views", options, shown, open, (tab) => !tab || tab.isOffered());
  const element = div("tabbed");
  const built = new Map<Tab, HTMLElement>();
  store.watch(
    () => [shown()],
    (tab) => {
      const hadFocus = element.matches(":focus-within");
      const card = tab ? (built.get(tab) ?? tab.build()) : first;
      if (tab) built.set(tab, card);
      card.querySelector(".shandy-title")?.after(bar);
      fill(element, card);
      if (hadFocus)
        bar.querySelector<HTMLElement>("[aria-selected=true]")?.focus({ preventScroll: true });
    },
  );
  return element;
}
