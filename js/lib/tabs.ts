/** Several answers to one card's question, of which one is shown. */
import { button, div, fill, html, listItem, set } from "./dom";
import type { KeyOf, Store } from "./store";

export interface Tab {
  name: string;
  /** The setting that is on while the tab is open, so that Python computes only what is seen. */
  key?: KeyOf<boolean>;
  isOffered?(): unknown;
}

/** `shown` gives the open tab's place; `open` is for other ways in than `bar`. */
export function cardTabs(store: Store, card: string, tabs: Tab[]) {
  const isOffered = (at: number) => !!(tabs[at].isOffered?.() ?? !tabs[at].isOffered);
  const shown = () => {
    const keyed = tabs.findIndex(({ key }, at) => key && store.value(key) && isOffered(at));
    const local = store.local<number>(`${card}.tab`) ?? 0;
    return keyed >= 0 ? keyed : isOffered(local) ? local : 0;
  };
  const open = (chosen: number) => {
    store.setLocal(`${card}.tab`, tabs[chosen].key ? 0 : chosen);
    const changes = tabs.flatMap(({ key }, at) =>
      key && store.value(key) !== (at === chosen) ? [[key, at === chosen]] : [],
    );
    if (changes.length) store.assign(Object.fromEntries(changes));
  };
  const bar = html("div", { class: "card-tabs", role: "tablist", "aria-label": "Views" });
  store.watch(
    () => [shown(), tabs.flatMap((_, at) => (isOffered(at) ? at : []))],
    (chosen, offered) => {
      const tab = (at: number) =>
        button(tabs[at].name, () => {}, {
          class: "card-tab",
          role: "tab",
          "aria-selected": at === chosen,
          ...listItem(`tab${at}`, at === chosen, () => open(at)),
        });
      fill(set(bar, { hidden: offered.length < 2 }), offered.map(tab));
    },
  );
  return { bar, shown, open };
}

/** Cards that take turns in one place. Each is built when it is first opened. */
export function tabbedCards(store: Store, card: string, tabs: (Tab & { build(): HTMLElement })[]) {
  const { bar, shown, open } = cardTabs(store, card, tabs);
  const element = div("tabbed");
  const built: HTMLElement[] = [];
  store.watch(
    () => [shown()],
    (at) => {
      const hadFocus = element.matches(":focus-within");
      built[at] ??= tabs[at].build();
      built[at].querySelector(".shandy-title")?.after(bar);
      fill(element, built[at]);
      if (hadFocus)
        bar.querySelector<HTMLElement>("[tabindex='0']")?.focus({ preventScroll: true });
    },
  );
  return { element, open };
}
