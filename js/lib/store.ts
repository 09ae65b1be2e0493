/** The only code that touches the anywidget model. */
import type { AnyModel } from "@anywidget/types";
import { type Packet, unpack } from "./arrays";
import { save } from "./dom";
import type { About, Request, State, Status } from "./wire";

type Changes = Request["changes"];

/** Requests that change nothing that is shown. */
const QUIET = ["do.name", "do.code", "ranking.wanted"];

/**
 * One request is in flight at a time and later changes are merged, so the last value wins.
 * Until Python has answered, a setting reads as the value that was asked for.
 */
export class Store {
  private client = Math.random().toString(36).slice(2);
  private serial = 0;
  private sent: Changes | null = null;
  private queued: Changes = {};
  private unpacked = new Map<string, [Packet, unknown]>();
  private watchers = new Set<() => void>();
  private isScheduled = false;
  private locals: Changes = {};

  constructor(
    private model: AnyModel,
    signal: AbortSignal,
  ) {
    const receive = () => this.schedule();
    const download = (message: { client?: string; name: string }, buffers: DataView[]) => {
      if (message.client !== this.client) return;
      save(message.name, new Blob([buffers[0] as DataView<ArrayBuffer>], { type: "text/html" }));
    };
    // Python sends the status last, or with whatever else has changed.
    model.on("change:_status", receive);
    model.on("msg:custom", download);
    signal.addEventListener("abort", () => {
      model.off("change:_status", receive);
      model.off("msg:custom", download);
      this.watchers.clear();
    });
    this.schedule();
  }

  get<Slot extends keyof State>(slot: Slot): State[Slot] | null {
    const packet: Packet | undefined = this.model.get(`_${slot}`);
    if (!packet) return null;
    if (this.unpacked.get(slot)?.[0] !== packet) this.unpacked.set(slot, [packet, unpack(packet)]);
    return this.unpacked.get(slot)?.[1] as State[Slot];
  }

  get status(): Status {
    return this.get("status") as Status;
  }

  get about(): About {
    return this.get("about") as About;
  }

  /** Whether Python is there to compute; it is not in an exported file. */
  get isLive(): boolean {
    return !this.status.offline;
  }

  get isBusy(): boolean {
    const asked = Object.keys({ ...this.sent, ...this.queued });
    return this.status.stale.length > 0 || asked.some((key) => !QUIET.includes(key));
  }

  /** What was asked for a setting and is not yet answered. */
  pending<T>(key: string): T | undefined {
    return (key in this.queued ? this.queued[key] : this.sent?.[key]) as T | undefined;
  }

  value<T>(key: string): T {
    const asked = this.pending<T>(key);
    return asked === undefined ? (this.status.values[key] as T) : asked;
  }

  assign(changes: Changes): void {
    // Python takes changes in order, so a repeated one moves to the end.
    for (const key in changes) delete this.queued[key];
    Object.assign(this.queued, changes);
    this.schedule();
  }

  /** State of this view alone, such as a brush that is still being dragged. */
  local<T>(key: string): T | undefined {
    return this.locals[key] as T | undefined;
  }

  setLocal(key: string, value: unknown): void {
    this.locals[key] = value;
    this.schedule();
  }

  /** Call `show` now, and again whenever one of the things that `read` gives is another. */
  watch<T extends unknown[]>(read: () => [...T], show: (...things: NoInfer<T>) => void): void {
    let before: unknown[] | undefined;
    const check = () => {
      const now = read();
      if (before && now.every((thing, at) => isSame(thing, before?.[at]))) return;
      before = now;
      show(...now);
    };
    this.watchers.add(check);
    check();
  }

  private schedule(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    queueMicrotask(() => {
      this.isScheduled = false;
      if (!this.watchers.size) return;
      this.exchange();
      for (const check of this.watchers) check();
    });
  }

  private exchange(): void {
    if (this.sent && this.status.applied[this.client] !== this.serial) return;
    this.sent = null;
    if (!Object.keys(this.queued).length && !this.status.has_work) return;
    [this.sent, this.queued] = [this.queued, {}];
    const request: Request = { client: this.client, serial: ++this.serial, changes: this.sent };
    this.model.set("_request", request);
    this.model.save_changes();
  }
}

/** Short lists, such as a pair of features, are compared by what they hold. */
function isSame(now: unknown, before: unknown): boolean {
  return (
    Object.is(now, before) ||
    (Array.isArray(now) &&
      Array.isArray(before) &&
      now.length === before.length &&
      now.every((each, at) => each === before[at]))
  );
}
