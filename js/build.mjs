import { readdirSync, readFileSync } from "node:fs";
import { context, transform } from "esbuild";

const { roles } = JSON.parse(readFileSync("../src/shandy/render/palette.json"));
const variables = (theme) =>
  Object.entries(roles)
    .map(([role, colors]) => `--shandy-${role}:${colors[theme]};`)
    .join("");
const PALETTE = `.shandy{${variables(0)}}.shandy[data-theme="dark"]{${variables(1)}}`;

// The prefixes of classes and variables are a fifth of the styles, so each travels as one mark.
const MARKS = { "`": ".shandy-", "?": "var(--shandy-" };
function abridged(code) {
  let [text, undo] = [code, ""];
  for (const [mark, prefix] of Object.entries(MARKS)) {
    if (code.includes(mark)) throw new Error(`Styles cannot hold ${mark}.`);
    text = text.replaceAll(prefix, mark);
    undo += `.replaceAll("${mark}", "${prefix}")`;
  }
  return JSON.stringify(text) + undo;
}

// Styles travel inside each bundle, as text, so that every host and export gets them.
const stylesAsText = {
  name: "styles-as-text",
  setup(build) {
    build.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const source = (path.endsWith("base.css") ? PALETTE : "") + readFileSync(path);
      const { code } = await transform(source, { loader: "css", minify: true });
      return { contents: `export default ${abridged(code)}` };
    });
  },
};

const builder = await context({
  entryPoints: readdirSync("widgets").map((name) => `widgets/${name}`),
  outdir: "../src/shandy/static",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  banner: { js: "/* shandy (MIT). Includes d3 modules (ISC, copyright Mike Bostock). */" },
  plugins: [stylesAsText],
  logLevel: "info",
});
if (process.argv.includes("--watch")) {
  await builder.watch();
} else {
  await builder.rebuild();
  await builder.dispose();
}
