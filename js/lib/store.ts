/** The only code that touches the anywidget model. */
import type { AnyModel } from "@anywidget/types";
import { type Packet, unpack } from "./arrays";
import { save } from "./dom";
import { keepListening } from "./listening";
import type { About, Actions, Gesture, Job, Pending, Request, State, Status, Values } from "./wire";

/** The settings whose values are of a type. */
export type KeyOf<T> = { [K in keyof Values]: Values[K] extends T ? K : never }[keyof Values];
type Asks = Values & Actions;
/** Gestures that outdate nothing that is shown. */
const QUIET = [
  "rows.is_wide",
  "features.search",
  "features.order",
  "features.as_grid",
  "do.name",
  "do.code",
  "do.export",
  "do.stop",
  "do.resume",
  "do.retry",
  "do.dismiss",
  "axes.zoom",
];
const FIRST_REPEAT_MS = 8000;
const UNANSWERED: Pending = { share: 0, is_draft: false, is_halted: false };

/**
 * One request is in flight at a time, and later gestures wait for the next.
 * Until Python has answered, a setting reads as the value that was asked for.
 */
export class Store {
  /** Whether the host refuses to send, as it does after the kernel was restarted. */
  isCutOff = false;
  private client = Math.random().toString(36).slice(2);
  private serial = 0;
  private sent: Gesture[] | null = null;
  private queued: Gesture[] = [];
  private repeatTimer?: ReturnType<typeof setTimeout>;
  private unpacked = new Map<string, [Packet, unknown]>();
  private watchers = new Set<() => void>();
  private isScheduled = false;
  private locals: Record<string, unknown> = {};

  constructor(
    private model: AnyModel,
    signal: AbortSignal,
  ) {
    const receive = () => this.schedule();
    const download = (message: { client?: string; name: string }, buffers: DataView[]) => {
      if (message.client !== this.client) return;
      const type = `text/${message.name.split(".").at(-1)}`;
      save(message.name, new Blob([buffers[0] as DataView<ArrayBuffer>], { type }));
    };
    // Python sends a new status with whatever else has changed.
    model.on("change:_status", receive);
    model.on("msg:custom", download);
    signal.addEventListener("abort", () => {
      model.off("change:_status", receive);
      model.off("msg:custom", download);
      clearTimeout(this.repeatTimer);
      this.watchers.clear();
    });
    const link = this.get("link");
    if (link) keepListening(model, link.model_id);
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

  /** Whether any view is out of date. */
  get isBusy(): boolean {
    return this.status.stale.length > 0 || this.asked.some((key) => !QUIET.includes(key));
  }

  /** Whether Python has work to do, or gestures to take. */
  get isWorking(): boolean {
    return this.status.has_work || this.asked.length > 0;
  }

  /** How far a job is from answering the current settings, or null if its view does. */
  progress(job: Job): Pending | null {
    const outdates = this.get("link")?.outdates ?? {};
    const isOutdated = this.asked.some((key) =>
      outdates[key.replace(/\.\d+$/, ".#")]?.includes(job),
    );
    return isOutdated ? UNANSWERED : (this.status.pending[job] ?? null);
  }

  isPending(job: Job): boolean {
    return this.progress(job) !== null;
  }

  /** What was asked for a setting and is not yet answered. */
  pending<K extends keyof Asks>(key: K): Asks[K] | undefined {
    const asked = this.unanswered.findLast(({ changes }) => key in changes);
    return asked?.changes[key] as Asks[K] | undefined;
  }

  value<K extends keyof Values>(key: K): Values[K] {
    const asked = this.pending(key);
    return (asked === undefined ? this.status.values[key] : asked) as Values[K];
  }

  /** `job` names the view that was clicked, if the values mean something only there. */
  assign(changes: Partial<Values & Pick<Actions, "do.move" | "do.name">>, job?: Job): void {
    const gesture = this.gesture(changes, job);
    const last = this.queued.at(-1);
    // Of a dragged slider's values, only the latest needs to travel.
    const isSuperseded =
      last?.seen === gesture.seen && Object.keys(last.changes).every((key) => key in changes);
    if (isSuperseded) this.queued.pop();
    this.queued.push(gesture);
    this.schedule();
  }

  /** Ask for something that is not a new value. */
  act<K extends keyof Actions>(name: K, argument: Actions[K] | true = true, job?: Job): void {
    this.queued.push(this.gesture({ [name]: argument }, job));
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

  private get unanswered(): Gesture[] {
    return [...(this.sent ?? []), ...this.queued];
  }

  private get asked(): string[] {
    return this.unanswered.flatMap(({ changes }) => Object.keys(changes));
  }

  private gesture(changes: Gesture["changes"], job?: Job): Gesture {
    return { changes, seen: (job && this.status.answers[job]) || null };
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
    clearTimeout(this.repeatTimer);
    if (!this.queued.length && !this.status.has_work) return;
    [this.sent, this.queued] = [this.queued, []];
    this.send({ client: this.client, serial: ++this.serial, gestures: this.sent }, FIRST_REPEAT_MS);
  }

  /** A message can be lost while a connection is down. Python takes each request only once. */
  private send(request: Request, patience: number): void {
    this.repeatTimer = setTimeout(() => this.send(request, 2 * patience), patience);
    const wasCutOff = this.isCutOff;
    try {
      this.model.send(request);
      this.isCutOff = false;
    } catch {
      this.isCutOff = true;
    }
    if (this.isCutOff !== wasCutOff) this.schedule();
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
