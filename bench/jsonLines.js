import { parse } from "csv-parse/sync"
import assert from "node:assert/strict"
import { readFileSync, statSync, writeFileSync } from "node:fs"
import { SHAPES, writeFile } from "./shapes.js"

const shape = SHAPES.suppliers
const columns = Object.entries(shape.columns)

const asJsonLine = (line) => {
  const cells = line.includes('"') ? parse(line)[0] : line.split(",")
  const members = columns.map(([name, type], index) => {
    const cell = cells[index]
    return `"${name}":${cell === "" ? null : type === "text" || type === "date" ? JSON.stringify(cell) : cell}`
  })
  return `{${members}}\n`
}

/** JSON Lines beside Scribe's own CSV, on the same rows and under the same schema. */
export const jsonLinesSuite = ({ inFolder, ours, startAfresh, syncFeed, useFile }, rows) => {
  const changed = writeFile(inFolder("changed.csv"), shape, rows, 1)
  writeFile(inFolder("first.csv"), shape, rows, 0)
  for (const name of ["first", "changed"]) {
    const lines = readFileSync(inFolder(`${name}.csv`), "utf8")
      .trimEnd()
      .split("\n")
      .slice(1)
    writeFileSync(inFolder(`${name}.jsonl`), "")
    for (let start = 0; start < lines.length; start += 5000) {
      writeFileSync(
        inFolder(`${name}.jsonl`),
        lines
          .slice(start, start + 5000)
          .map(asJsonLine)
          .join(""),
        { flag: "a" }
      )
    }
  }
  const edit = (name, from, to) => writeFileSync(inFolder(name), readFileSync(inFolder(name), "utf8").replace(from, to))

  const pass = (type) => {
    startAfresh("first.csv", shape.key)
    if (type === "jsonl") {
      edit("bench.schema.yaml", "type: csv", "type: jsonl")
      edit("lorebase.yaml", "csv:", "json_files:")
      ours(["schema", "apply", "bench.schema.yaml"])
    }
    const sync = (name, expected) => {
      useFile(`${name}.${type}`)
      return syncFeed(rows, expected)
    }
    const times = [sync("first", [rows, 0]), sync("first", [0, 0]), sync("changed", [0, changed])]
    return { times, summary: ours(["sql", "SELECT sum(hashtext(item::text)) FROM bench.item", "--json"]).stdout }
  }

  const measure = () => {
    const [csv, jsonl] = [pass("csv"), pass("jsonl")]
    assert.equal(jsonl.summary, csv.summary)
    return Object.fromEntries(
      ["first load", "same file", "1% changed"].map((work, at) => [
        `${work} (to CSV)`,
        [csv.times[at], jsonl.times[at]]
      ])
    )
  }
  return { title: `${Math.round(statSync(inFolder("first.jsonl")).size / 1e6)} MB of JSON Lines`, measure }
}
