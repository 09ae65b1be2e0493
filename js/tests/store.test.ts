import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import type { AnyModel } from "@anywidget/types";
import { Store } from "../lib/store";
import type { Request, Status } from "../lib/wire";

const packet = (json: unknown) => ({ json, buffer: new Uint8Array() });
const tick = () => Promise.resolve();

/** A model whose Python side answers only when it is told to. */
function kernel(context: TestContext) {
  const requests: Request[] = [];
  const listeners: (() => void)[] = [];
  let status: Partial<Status> = {
    values: { row: 0, height: 10 },
    applied: {},
    answers: { table: 7 },
    pending: {},
    stale: [],
    has_work: false,
  };
  const outdates = { row: ["lime"], "do.reset": ["lime"], height: ["ice"] };
  const state = { _status: packet(status), _link: packet({ model_id: "id", outdates }) };
  const model = {
    get: (name: keyof typeof state) => state[name],
    send: (request: Request) => requests.push(structuredClone(request)),
    on: (event: string, listener: () => void) =>
      event === "change:_status" && listeners.push(listener),
    off() {},
  };
  const life = new AbortController();
  context.after(() => life.abort());
  return {
    requests,
    model,
    view() {
      const store = new Store(model as unknown as AnyModel, life.signal);
      store.watch(
        () => [],
        () => {},
      );
      return store;
    },
    async answer(news: Partial<Status> = {}) {
      const applied = Object.fromEntries(requests.map(({ client, serial }) => [client, serial]));
      status = { ...status, applied, ...news };
      state._status = packet(status);
      for (const listener of listeners) listener();
      await tick();
    },
  };
}

const changesOf = (request?: Request) => request?.gestures.map(({ changes }) => changes);

test("a setting reads as asked until Python answers, and then as Python says", async (context) => {
  const { view, answer } = kernel(context);
  const store = view();
  store.assign({ row: 5 });
  await tick();
  assert.deepEqual([store.value("row"), store.isBusy], [5, true]);
  await answer();
  assert.deepEqual([store.value("row"), store.isBusy], [0, false]);
});

test("one request is in flight, and of a drag only the last value waits", async (context) => {
  const { view, answer, requests } = kernel(context);
  const store = view();
  for (const height of [11, 12, 13, 14]) {
    store.assign({ height });
    await tick();
  }
  assert.equal(requests.length, 1);
  await answer();
  assert.deepEqual(requests.map(changesOf), [[{ height: 11 }], [{ height: 14 }]]);
});

test("gestures keep their order, and actions are never merged", async (context) => {
  const { view, requests } = kernel(context);
  const store = view();
  store.assign({ row: 1 });
  store.act("edit.0", "3");
  store.act("edit.0", "4");
  store.assign({ row: 2 });
  await tick();
  const expected = [{ row: 1 }, { "edit.0": "3" }, { "edit.0": "4" }, { row: 2 }];
  assert.deepEqual(changesOf(requests[0]), expected);
});

test("a click carries the settings that its view answered at that moment", async (context) => {
  const { view, answer, requests } = kernel(context);
  const store = view();
  store.assign({ height: 11 });
  await tick();
  store.assign({ row: 1 }, "table");
  await answer({ answers: { table: 8 } });
  assert.deepEqual(requests[1].gestures, [{ changes: { row: 1 }, seen: 7 }]);
});

test("a view is pending before the kernel has heard of the change", async (context) => {
  const { view, answer } = kernel(context);
  const store = view();
  store.act("do.name", 3);
  assert.deepEqual([store.isPending("lime"), store.isBusy], [false, false]);
  store.act("do.reset");
  assert.deepEqual([store.isPending("lime"), store.isPending("ice")], [true, false]);
  await tick();
  const draft = { share: 0.5, is_draft: true, is_halted: false };
  await answer({ pending: { lime: draft } });
  assert.deepEqual(store.progress("lime"), draft);
  store.assign({ row: 2 });
  assert.equal(store.progress("lime")?.is_draft, false);
});

test("it asks for steps while there is work, and no longer", async (context) => {
  const { view, answer, requests } = kernel(context);
  view();
  await answer({ has_work: true });
  await answer();
  await answer({ has_work: false });
  assert.deepEqual(requests.map(changesOf), [[], []]);
});

test("two views of one model each get their answers", async (context) => {
  const { view, answer, requests } = kernel(context);
  const [one, other] = [view(), view()];
  one.assign({ row: 1 });
  other.assign({ height: 2 });
  await tick();
  assert.deepEqual(requests.map(changesOf), [[{ row: 1 }], [{ height: 2 }]]);
  await answer();
  assert.deepEqual([one.isBusy, other.isBusy], [false, false]);
});

test("a request with no answer is sent again, ever more rarely", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const { view, answer, requests } = kernel(context);
  view().assign({ row: 1 });
  await tick();
  for (const _ of [1, 2]) context.mock.timers.tick(8000);
  assert.deepEqual(requests, [requests[0], requests[0]]);
  await answer();
  context.mock.timers.tick(100_000);
  assert.equal(requests.length, 2);
});

test("a host that cannot send leaves the views pending, and says so", async (context) => {
  const { view, model } = kernel(context);
  model.send = () => {
    throw new Error("Cannot send");
  };
  const store = view();
  store.assign({ row: 1 });
  await tick();
  assert.deepEqual([store.isCutOff, store.isPending("lime")], [true, true]);
});

test("a key, a value or a job that Python does not know does not compile", (context) => {
  const store = kernel(context).view();
  // @ts-expect-error
  assert.equal(store.value("ice.gird_size"), undefined);
  // @ts-expect-error
  assert.equal(store.isPending("limes"), false);
  // @ts-expect-error
  store.assign({ "ice.kind": "centred" });
});
