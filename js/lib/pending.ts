/** How unfinished work shows: on each view, and once for the whole widget. */
import { button, div, fill, set, span } from "./dom";
import type { Store } from "./store";

const PATIENCE_MS = 8000;

/** Dim an element, and show its progress, while one of these jobs has not answered the settings. */
export function pending<E extends Element & ElementCSSInlineStyle>(
  store: Store,
  element: E,
  ...jobs: string[]
): E {
  store.watch(
    () => {
      const open = jobs.flatMap((job) => store.progress(job) ?? []);
      const state = open.length ? (open[0].is_draft ? "draft" : "old") : null;
      return [state, open.some((each) => !each.is_halted), open[0]?.share ?? 0];
    },
    (state, isBusy, share) => {
      set(element, { "data-pending": state, "aria-busy": isBusy || null });
      element.style.setProperty("--shandy-share", `${Math.max(0.04, share)}`);
    },
  );
  return element;
}

/** What the kernel is doing, with a way to stop it or to have it go on. */
export function activity(store: Store): HTMLElement {
  const words = span("muted");
  const stop = button("Stop", () => store.act("do.stop"));
  const resume = button("Resume", () => store.act("do.resume"));
  const element = div("activity", words, stop, resume);
  let timer = 0;
  store.watch(
    () => [store.status, store.isWorking, store.pending("do.stop")],
    ({ pending: jobs, exporting }, isWorking, isStopping) => {
      const open = Object.values(jobs);
      const isHalted = !isWorking && open.length > 0;
      const done = Math.floor(100 * (exporting ?? Math.max(0, ...open.map((job) => job.share))));
      const doing = `${exporting === null ? "Working" : "Exporting"}… ${done ? `${done}%` : ""}`;
      fill(words, isHalted ? "Unfinished" : isStopping ? "Stopping…" : isWorking && doing);
      set(element, { "data-state": isWorking ? "working" : isHalted ? "halted" : null });
      set(stop, { hidden: !isWorking });
      set(resume, { hidden: !isHalted });
      clearTimeout(timer);
      if (isWorking)
        timer = window.setTimeout(() => fill(words, "Waiting for the kernel…"), PATIENCE_MS);
    },
  );
  return element;
}
