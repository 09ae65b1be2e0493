import { readdirSync, readFileSync } from "node:fs";
import { context, transform } from "esbuild";

// Styles travel inside each bundle, as text, so that every host and export gets them.
const stylesAsText = {
  name: "styles-as-text",
  setup(build) {
    build.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path), { loader: "css", minify: true });
      return { contents: code, loader: "text" };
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
