/** How unfinished work shows: on each view, and once for the whole widget. */
import { button, div, fill, set, span } from "./dom";
import type { Store } from "./store";
import type { Job } from "./wire";

const PATIENCE_MS = 8000;

type Styled = Element & ElementCSSInlineStyle;

/** Show progress on an element while one of these jobs is at work. */
export function busy<E extends Styled>(store: Store, element: E, ...jobs: Job[]): E {
  store.watch(
    () => {
      const open = jobs.flatMap((job) => store.progress(job) ?? []);
      return [open.some((each) => !each.is_halted), open[0]?.share ?? 0];
    },
    (isBusy, share) => {
      set(element, { "aria-busy": isBusy || null });
      element.style.setProperty("--shandy-share", `${Math.max(0.04, share)}`);
    },
  );
  return element;
}

/** Also dim it, for as long as one of them has not answered the settings. */
export function pending<E extends Styled>(store: Store, element: E, ...jobs: Job[]): E {
  store.watch(
    () => [jobs.flatMap((job) => store.progress(job) ?? [])[0]?.is_draft],
    (isDraft) =>
      set(element, { "data-pending": isDraft === undefined ? null : isDraft ? "draft" : "old" }),
  );
  return busy(store, element, ...jobs);
}

/** What the kernel is doing, above `spent`, with a way to stop it or to have it go on. */
export function activity(store: Store, spent: HTMLElement): HTMLElement {
  const words = span("doing");
  const stop = button("Stop", () => store.act("do.stop"));
  const resume = button("Resume", () => store.act("do.resume"));
  const element = div("activity", div("account", words, spent), stop, resume);
  // The count of a model that costs nothing shows only while work runs.
  store.watch(
    () => [store.status.is_local && store.value("budget") === null],
    (isFree) => set(element, { "data-free": isFree || null }),
  );
  let timer = 0;
  store.watch(
    () => [store.status, store.isWorking && !store.isCutOff, store.pending("do.stop")],
    ({ pending: jobs, exporting }, isWorking, isStopping) => {
      const open = Object.values(jobs);
      const isHalted = !isWorking && open.length > 0;
      const done = Math.floor(100 * (exporting ?? Math.max(0, ...open.map((job) => job.share))));
      const doing = `${exporting === null ? "Working" : "Exporting"}… ${done ? `${done}%` : ""}`;
      fill(words, isHalted ? "Unfinished" : isStopping ? "Stopping…" : isWorking && doing);
      set(element, { "data-state": isWorking ? "working" : isHalted ? "halted" : null });
      set(stop, { hidden: !isWorking, disabled: isStopping });
      set(resume, { hidden: !isHalted || store.isCutOff });
      clearTimeout(timer);
      if (isWorking)
        timer = window.setTimeout(() => fill(words, "Waiting for the kernel…"), PATIENCE_MS);
    },
  );
  return element;
}
