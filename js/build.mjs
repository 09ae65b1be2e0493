import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { context, transform } from "esbuild";
import { gzipSync } from "fflate";

const { roles } = JSON.parse(readFileSync("../src/shandy/render/palette.json"));
const variables = (theme) =>
  Object.entries(roles)
    .map(([role, colors]) => `--shandy-${role}:${colors[theme]};`)
    .join("");
const PALETTE = `.shandy{${variables(0)}}.shandy[data-theme="dark"]{${variables(1)}}`;

// Styles travel inside each bundle, as text, so that every host and export gets them.
const stylesAsText = {
  name: "styles-as-text",
  setup(build) {
    build.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const source = (path.endsWith("base.css") ? PALETTE : "") + readFileSync(path);
      const { code } = await transform(source, { loader: "css", minify: true });
      return { contents: code, loader: "text" };
    });
  },
};

const NOTICE = "/* shandy (MIT). Includes d3 modules (ISC, copyright Mike Bostock). */";
const WORTH_PACKING = 20_000;

/**
 * Every widget sends its bundle, and a notebook saves each, so a bundle travels gzipped. It unpacks
 * itself as anywidget loads it, from a blob. Unlike Node's zlib, fflate gives the same bytes everywhere.
 */
function packed(code) {
  const text = Buffer.from(gzipSync(code, { level: 9, mtime: 0 })).toString("base64");
  return `${NOTICE}
const bytes = Uint8Array.from(atob("${text}"), (each) => each.charCodeAt(0));
const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
const code = await new Response(stream).text();
const url = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
export default (await import(url)).default;
URL.revokeObjectURL(url);
`;
}

const isWatching = process.argv.includes("--watch");
const packing = {
  name: "packing",
  setup(build) {
    build.onEnd(({ outputFiles }) => {
      for (const { path, contents } of outputFiles) {
        const staysPlain = isWatching || contents.length < WORTH_PACKING;
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, staysPlain ? contents : packed(contents));
      }
    });
  },
};

const builder = await context({
  entryPoints: ["widgets/**/*.ts"],
  outdir: "../src/shandy/static",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  write: false,
  plugins: [stylesAsText, packing],
  logLevel: "info",
});
if (isWatching) {
  await builder.watch();
} else {
  await builder.rebuild();
  await builder.dispose();
}
