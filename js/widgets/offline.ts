/** Stands in for Python in an exported file, by swapping views that were computed beforehand. */
import type { Packet } from "../lib/arrays";
import type { Brush, Request, Status } from "../lib/wire";

/** See `shandy.render.page`. */
interface Page {
  code: string;
  status: Status;
  /** A view applies while each of these settings has this value. */
  views: { slot: string; when: Record<string, unknown>; json: unknown; at: number; size: number }[];
  absent: Record<string, string>;
}

async function read(): Promise<[Page, Uint8Array]> {
  const packed = Uint8Array.from(
    atob(document.getElementById("shandy-data")?.textContent ?? ""),
    (each) => each.charCodeAt(0),
  );
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.indexOf(0);
  return [JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), bytes.subarray(end + 1)];
}

const [page, buffer] = await read();
const packets = page.views.map(
  ({ json, at, size }): Packet => ({ json, buffer: buffer.subarray(at, at + size) }),
);

const plain = (json: unknown): Packet => ({ json, buffer: new Uint8Array() });
const isSame = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

/** A model that starts from the file's settings, but for `start`. */
function open(start: object = {}) {
  const state: Record<string, unknown> = {};
  const listeners: (() => void)[] = [];
  let status = { ...page.status, values: { ...page.status.values, ...start } };
  let brushed: Packet | undefined;

  function publish(): void {
    for (const [at, { slot, when }] of page.views.entries()) {
      if (Object.entries(when).every(([key, value]) => isSame(status.values[key], value)))
        state[`_${slot}`] = packets[at];
    }
    state._selected = brushed ?? state._selected;
    state._status = plain(status);
    for (const listener of listeners) listener();
  }

  function answer({ client, serial, gestures }: Request): void {
    const changes = Object.assign({}, ...gestures.map((gesture) => gesture.changes));
    const { "brush.asked": brush, ...settings } = changes;
    const lacks = (key: string) =>
      key in page.absent &&
      settings[key] !== null &&
      !page.views.some(({ when }) => isSame(when[key], settings[key]));
    const lacking = Object.keys(settings).find(lacks);
    if (brush) {
      const plotted = Uint32Array.from((brush as Brush).rows ?? []);
      const json = {
        count: plotted.length,
        plotted: { $array: "uint32", shape: [plotted.length], at: 0 },
      };
      brushed = { json, buffer: plotted.buffer };
    }
    const values = lacking ? status.values : { ...status.values, ...settings };
    status = {
      ...status,
      values,
      applied: { [client]: serial },
      notice: lacking ? page.absent[lacking] : null,
    };
    publish();
  }

  publish();
  return {
    get: (name: string) => state[name],
    send: answer,
    on: (event: string, listener: () => void) =>
      event === "change:_status" && listeners.push(listener),
    off() {},
  };
}

const widget = await import(
  URL.createObjectURL(new Blob([page.code], { type: "text/javascript" }))
);
widget.default.render({ model: open(), el: document.querySelector("main"), open });
