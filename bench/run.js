/** Times Scribe beside hand-written SQL, on one server in one run. docs/performance.md has the method. */
import assert from "node:assert/strict"
import { linkSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs"
import { cpus, tmpdir } from "node:os"
import { join } from "node:path"
import { parseArgs } from "node:util"
import { startPostgres } from "../scripts/postgres.js"
import { baselineScript } from "./baseline.js"
import { psql, scribe, timed } from "./processes.js"
import { SHAPES, writeFile } from "./shapes.js"

const { values: options } = parseArgs({
  options: {
    rows: { type: "string", default: "1000000" },
    repeats: { type: "string", default: "3" },
    shape: { type: "string", multiple: true, default: Object.keys(SHAPES) },
    embedded: { type: "boolean", default: false }
  }
})
const rows = Number(options.rows)
const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)]

const folder = mkdtempSync(join(tmpdir(), "scribe-bench-"))
const inFolder = (name) => join(folder, name)
const server = await startPostgres({ shared_buffers: "1GB", max_wal_size: "4GB" })
const dsn = server.dsn.replace(/postgres$/, "bench")
const ours = (words, more) => scribe(folder, options.embedded ? undefined : dsn, words, more)

/** So that neither side pays for writing out the other's pages. */
const settled = (run) => (psql(dsn, ["-c", "CHECKPOINT"]), run())

const useFile = (name) => {
  rmSync(inFolder("input.csv"), { force: true })
  linkSync(inFolder(name), inFolder("input.csv"))
}

const verifyAlike = (shape, versions) => {
  const summary = (table) =>
    `SELECT count(*) || ' ' || sum(hashtext(ROW(${Object.keys(shape.columns)})::text)) AS summary FROM ${table}`
  const [theirs, all] = ["versions WHERE closed IS NULL", "versions"].map(
    (table) => psql(dsn, ["-c", summary(table)]).stdout
  )
  const ourSummary = (view) => JSON.parse(ours(["sql", summary(view), "--json"]).stdout)[0].summary
  assert.deepEqual([ourSummary("bench.item"), ourSummary("bench.item_history")], [theirs, all])
  assert.equal(all.split(" ")[0], String(versions))
}

/** One pass on a new database: for each piece of work, the time of its yardstick and Scribe's. */
const measureOnce = (shape, changed) => {
  psql(server.dsn, ["-c", "DROP DATABASE IF EXISTS bench", "-c", "CREATE DATABASE bench"])
  for (const name of [".lorebase", "lorebase.yaml", "bench.schema.yaml"]) {
    rmSync(inFolder(name), { recursive: true, force: true })
  }
  useFile("first.csv")
  const init = ours([
    "init",
    "input.csv",
    "--domain",
    "bench",
    "--kind",
    "Item",
    "--source",
    "feed",
    "--key",
    String(shape.key)
  ])
  const sync = (file, expected) => {
    useFile(file)
    const theirs = settled(() => psql(dsn, ["-1", "-f", inFolder("baseline.sql")], { input: inFolder(file) }))
    const result = settled(() => ours(["sync", "bench", "feed", "--json"]))
    const report = JSON.parse(result.stdout)
    assert.deepEqual([report.rows_read, report.added, report.changed, report.removed], [rows, ...expected])
    return [theirs, result]
  }
  const results = {
    "first load": sync("first.csv", [rows, 0, 0]),
    "same file": sync("first.csv", [0, 0, 0]),
    "1% changed": sync("changed.csv", [0, changed, 0])
  }
  verifyAlike(shape, rows + changed)
  const output = inFolder("output.csv")
  const copyOut = `\\copy (SELECT ${Object.keys(shape.columns)} FROM versions WHERE closed IS NULL ORDER BY ${shape.key}) TO pstdout CSV HEADER`
  const parts = shape.line(0, false).replaceAll('"', "").split(",", shape.key.length)
  const emptyNode = () => timed(process.execPath, ["-e", ""])
  return {
    ...results,
    "init (to the first load's SQL)": [results["first load"][0], init],
    "records list (to \\copy)": [
      psql(dsn, ["-c", copyOut], { output }),
      ours(["records", "list", "bench", "Item", "--format", "csv"], { output })
    ],
    "records get (to empty Node)": [
      emptyNode(),
      ours(["records", "get", "bench", "Item", parts.length > 1 ? JSON.stringify(parts) : parts[0]])
    ],
    "--help (to empty Node)": [emptyNode(), ours(["--help"])]
  }
}

const report = (passes) => {
  console.log("| Work | Yardstick, s | Scribe, s | Ratio | Peak, MiB |\n|---|---|---|---|---|")
  for (const work of Object.keys(passes[0])) {
    const [theirs, scribes] = [0, 1].map((side) => median(passes.map((pass) => pass[work][side].seconds)))
    const peak = Math.max(...passes.map((pass) => pass[work][1].mebibytes))
    console.log(
      `| ${work} | ${theirs.toFixed(2)} | ${scribes.toFixed(2)} | ${(scribes / theirs).toFixed(2)} | ${peak.toFixed(0)} |`
    )
  }
}

try {
  const version = psql(server.dsn, ["-c", "SHOW server_version"]).stdout
  console.log(
    `${cpus().length} cores (${cpus()[0].model}), Node ${process.version}, Postgres ${version}, median of ${options.repeats}`
  )
  for (const name of options.shape) {
    const shape = SHAPES[name]
    writeFile(inFolder("first.csv"), shape, rows, 0)
    const changed = writeFile(inFolder("changed.csv"), shape, rows, 1)
    writeFileSync(inFolder("baseline.sql"), baselineScript(shape))
    const megabytes = Math.round(statSync(inFolder("first.csv")).size / 1e6)
    console.log(
      `\n${name}: ${rows} rows, ${megabytes} MB, ${shape.title}${options.embedded ? "; Scribe on the embedded database" : ""}\n`
    )
    report(Array.from({ length: Number(options.repeats) }, () => measureOnce(shape, changed)))
  }
} finally {
  server.stop()
  rmSync(folder, { recursive: true })
}
