import type { AnyModel } from "@anywidget/types";
import base from "../styles/base.css";
import charts from "../styles/charts.css";
import keyframes from "../styles/keyframes.css";
import { button, type Child, div, fill, html, set } from "./dom";
import { Store } from "./store";
import { followTheme } from "./theme";

const CUT_OFF = "This widget has lost its kernel; run its cell again.";

/** An anywidget module: the root, its theme and its messages, around what `build` gives. */
export function widget(styles: string[], build: (store: Store) => Child[]) {
  return {
    render({ model, el }: { model: AnyModel; el: HTMLElement }) {
      const life = new AbortController();
      const store = new Store(model, life.signal);
      const root = html("div", { "data-lm-suppress-shortcuts": "true" });
      root.className = "shandy";
      // Notebook shortcuts must not fire while someone types or steers here.
      root.addEventListener("keydown", (event) => event.stopPropagation());
      el.append(root);
      followTheme(root, life.signal);
      const style = html("style", {}, keyframes, confined(el, [base, charts, ...styles]));
      const [header, ...views] = build(store);
      fill(root, style, header, messages(store), views);
      store.watch(
        () => [store.isBusy, store.value("height")],
        (isBusy, height) => {
          set(root, { "aria-busy": isBusy });
          root.style.setProperty("--shandy-height", height ? `${height}px` : null);
        },
      );
      return () => life.abort();
    },
  };
}

/** Styles for one element's contents. Else a later widget's base rules would undo this one's own. */
function confined(host: HTMLElement, styles: string[]): string {
  host.dataset.shandy = Math.random().toString(36).slice(2);
  return `:where([data-shandy="${host.dataset.shandy}"]){${styles.join("")}}`;
}

function messages(store: Store): HTMLElement {
  const box = html("div", { class: "messages", role: "status" });
  store.watch(
    () => [
      store.isCutOff ? CUT_OFF : store.status.error,
      store.status.traceback,
      store.status.notice,
      store.status.can_retry && !store.isCutOff,
    ],
    (error, traceback, notice, canRetry) => {
      const retry = canRetry && button("Retry", () => store.act("do.retry"));
      const dismiss = !store.isCutOff && button("Dismiss", () => store.act("do.dismiss"));
      const details =
        traceback &&
        html(
          "details",
          {},
          html("summary", {}, "Traceback"),
          html("pre", { tabindex: 0 }, traceback),
        );
      const text = error ?? notice;
      const attributes = { class: error ? "message error" : "message", role: error && "alert" };
      fill(box, text && html("div", attributes, div("grow", text, details), retry, dismiss));
    },
  );
  return box;
}
