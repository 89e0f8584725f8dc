import { parse } from "csv-parse/sync"
import { parquetWriteFile } from "hyparquet-writer"
import assert from "node:assert/strict"
import { readFileSync, statSync } from "node:fs"
import { SHAPES, writeFile } from "./shapes.js"

const shape = SHAPES.suppliers

const STORED = {
  text: [{ type: "BYTE_ARRAY", converted_type: "UTF8" }, String],
  integer: [{ type: "INT32" }, Number],
  "numeric(12,2)": [
    { type: "INT64", converted_type: "DECIMAL", precision: 12, scale: 2 },
    (text) => BigInt(text.replace(".", ""))
  ],
  boolean: [{ type: "BOOLEAN" }, (text) => text === "true"],
  date: [{ type: "INT32", converted_type: "DATE" }, (text) => new Date(text)]
}

/** Snappy, and one row group for up to a million rows, as pyarrow writes by default. */
const convert = (csv, filename) => {
  const rows = parse(readFileSync(csv), { from: 2 })
  const columns = Object.entries(shape.columns).map(([name, type]) => [name, ...STORED[type]])
  parquetWriteFile({
    filename,
    rowGroupSize: 1024 * 1024,
    schema: [
      { name: "root", num_children: columns.length },
      ...columns.map(([name, element]) => ({ name, repetition_type: "OPTIONAL", ...element }))
    ],
    columnData: columns.map(([name, , stored], position) => ({
      name,
      data: rows.map((cells) => (cells[position] === "" ? null : stored(cells[position])))
    }))
  })
}

/** Scribe on Parquet beside Scribe on CSV, with the same rows. */
export const parquetSuite = ({ inFolder, ours, startAfresh, syncFeed, useFile }, rows) => {
  writeFile(inFolder("first.csv"), shape, rows, 0)
  const changed = writeFile(inFolder("changed.csv"), shape, rows, 1)
  for (const name of ["first", "changed"]) convert(inFolder(`${name}.csv`), inFolder(`${name}.parquet`))

  const load = (format) => {
    const init = startAfresh(`first.${format}`, shape.key)
    const sync = (name, expected) => {
      useFile(`${name}.${format}`)
      return syncFeed(rows, expected)
    }
    const times = { "first load": sync("first", [rows, 0]), "1% changed": sync("changed", [0, changed]), init }
    const summary = `SELECT sum(hashtext(ROW(${Object.keys(shape.columns)})::text)) FROM bench.item`
    return { times, summary: ours(["sql", summary, "--json"]).stdout }
  }

  const measure = () => {
    const [csv, parquet] = [load("csv"), load("parquet")]
    assert.equal(parquet.summary, csv.summary)
    return Object.fromEntries(Object.keys(csv.times).map((work) => [work, [csv.times[work], parquet.times[work]]]))
  }
  return {
    title: `${Math.round(statSync(inFolder("first.parquet")).size / 1e6)} MB of Parquet, beside our CSV`,
    measure
  }
}
