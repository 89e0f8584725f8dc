import assert from "node:assert/strict"
import { statSync, writeFileSync } from "node:fs"
import { baselineScript } from "./baseline.js"
import { psql, timed } from "./processes.js"
import { writeFile } from "./shapes.js"

/** Scribe beside hand-written SQL, on files of one shape. */
export const syncSuite =
  (shape) =>
  ({ dsn, inFolder, ours, settled, startAfresh, syncFeed, useFile }, rows) => {
    writeFile(inFolder("first.csv"), shape, rows, 0)
    const changed = writeFile(inFolder("changed.csv"), shape, rows, 1)
    writeFileSync(inFolder("baseline.sql"), baselineScript(shape))
    const columns = Object.keys(shape.columns)

    const sync = (file, expected) => {
      useFile(file)
      const theirs = settled(() => psql(dsn, ["-1", "-f", inFolder("baseline.sql")], { input: inFolder(file) }))
      return [theirs, syncFeed(rows, expected)]
    }

    const verifyAlike = () => {
      const summary = (table) =>
        `SELECT count(*) || ' ' || sum(hashtext(ROW(${columns})::text)) AS summary FROM ${table}`
      const [current, all] = ["versions WHERE closed IS NULL", "versions"].map(
        (table) => psql(dsn, ["-c", summary(table)]).stdout
      )
      const ourSummary = (view) => JSON.parse(ours(["sql", summary(view), "--json"]).stdout)[0].summary
      assert.deepEqual([ourSummary("bench.item"), ourSummary("bench.item_history")], [current, all])
      assert.equal(all.split(" ")[0], String(rows + changed))
    }

    const measure = () => {
      const init = startAfresh("first.csv", shape.key)
      const results = {
        "first load": sync("first.csv", [rows, 0, 0]),
        "same file": sync("first.csv", [0, 0, 0]),
        "1% changed": sync("changed.csv", [0, changed, 0])
      }
      verifyAlike()
      const output = inFolder("output.csv")
      const copyOut = `\\copy (SELECT ${columns} FROM versions WHERE closed IS NULL ORDER BY ${shape.key}) TO pstdout CSV HEADER`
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
    return { title: `${Math.round(statSync(inFolder("first.csv")).size / 1e6)} MB, ${shape.title}`, measure }
  }
