import { build } from "esbuild"
import { chmodSync, rmSync } from "node:fs"

rmSync("dist", { recursive: true, force: true })
await build({
  entryPoints: {
    "lorebase-scribe": "programs/cli/main.ts",
    "embedded-engine": "layers/database/engineThread.ts"
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  minify: !process.argv.includes("--readable"),
  format: "esm",
  platform: "node",
  target: "node20",
  // The first two load files that lie beside them; the last is an optional add-on of pg.
  external: ["@electric-sql/pglite", "fs-native-extensions", "pg-native"],
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: 'import{createRequire as __requireFrom}from"node:module";const require=__requireFrom(import.meta.url);'
  },
  logLevel: "warning"
})
chmodSync("dist/lorebase-scribe.js", 0o755)
