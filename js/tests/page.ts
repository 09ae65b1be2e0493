/** The little of a browser that the modules under test touch when they load. */
Object.assign(globalThis, {
  OffscreenCanvas: class {
    getContext = () => ({ measureText: (text: string) => ({ width: 49 * [...text].length }) });
  },
});
