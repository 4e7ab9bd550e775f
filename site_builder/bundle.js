// Minifies the site's scripts and styles. Usage: node bundle.js NODE_MODULES
// Reads {name: {loader, source}} as JSON on standard input, and prints {name: output}.

import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const modules = process.argv[2];
/** @type {typeof import("esbuild")} */
const esbuild = createRequire(`${modules}/`)("esbuild");

/** @type {Record<string, string>} */
const outputs = {};
for (const [name, { loader, source }] of Object.entries(JSON.parse(await text(process.stdin)))) {
  const result = await esbuild.build({
    stdin: { contents: source, loader, resolveDir: fileURLToPath(new URL(".", import.meta.url)) },
    bundle: true,
    minify: true,
    write: false,
    charset: "utf8",
    // A page opened from disk may run a classic script, but not a module.
    format: name === "worker.js" ? "esm" : "iife",
    target: ["chrome112", "firefox114", "safari16.4"],
    nodePaths: [modules],
    external: ["node:*", "ws"], // Pyodide's loader names these, for use under Node.
  });
  outputs[name] = result.outputFiles[0].text;
}
process.stdout.write(JSON.stringify(outputs));
