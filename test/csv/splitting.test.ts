import { parse } from "csv-parse/sync"
import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { findBoundaries } from "../../src/csv/boundaries.js"
import { cellsOf, parserOptions } from "../../src/csv/cells.js"
import { rowSplitter } from "../../src/csv/rows.js"
import { csvLine } from "../../src/csv/write.js"

const dialects = fc.record({ delimiter: fc.constantFrom(",", ";", "\t", "|", " "), trim: fc.boolean() })
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 24 })
const PLAIN = ["a", "é", "😀", " ", "\t", "\u00a0", "\u3000", "\ufeff", "\0", "\\", ",", ",", ";", "|"]

const ours = (text, dialect) => {
  const bytes = Buffer.from(text)
  return cellsOf(bytes, findBoundaries(bytes, dialect, 1, true).spans, dialect)
}
const theirs = (text, dialect) =>
  parse(text, { ...parserOptions(dialect), record_delimiter: ["\r\n", "\n", "\r"], relax_column_count: true })
const withoutBlank = (rows) => rows.filter((cells) => cells.length > 1 || cells[0] !== "")

test("a line without a quote is split exactly as csv-parse splits it", () => {
  fc.assert(
    fc.property(textOf(...PLAIN), dialects, (line, dialect) => {
      expect(withoutBlank(ours(`${line}\n`, dialect))).toEqual(withoutBlank(theirs(`${line}\n`, dialect)))
    }),
    { numRuns: 5000 }
  )
})

test("any text has the records that csv-parse finds in it, unless its quotes are reported as broken", () => {
  fc.assert(
    fc.property(textOf(...PLAIN, '"', '"', '"', '""', ',"', '",', "\n", "\r", "\r\n"), dialects, (text, dialect) => {
      const rows = ours(text, dialect)
      if (!rows.includes(undefined)) expect(withoutBlank(rows)).toEqual(withoutBlank(theirs(text, dialect)))
    }),
    { numRuns: 20_000 }
  )
})

test("written cells come back unchanged, on their lines, wherever the bytes are cut into pieces", () => {
  // A cell that starts and ends like the rows between two ditto marks is reported, not read.
  const cell = textOf("a", "é", "😀", " ", ",", '"', "\n", "\r\n").filter((text) => !/^[,\r\n][^]*[,\n]$/.test(text))
  const header = {
    dialect: { delimiter: ",", trim: true },
    line: 1,
    columns: ["x", "y", "z"],
    mostCells: 3,
    positions: [0, 1, 2]
  }
  const rows = fc.array(fc.tuple(fc.constant("key"), cell, cell), { maxLength: 6 })
  fc.assert(
    fc.property(
      rows,
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.integer({ min: 1, max: 9 }),
      (written, lineEnd, pieceBytes) => {
        const records = [header.columns, ...written].map((cells) => csvLine(cells).slice(0, -1) + lineEnd)
        const bytes = Buffer.from(records.join(""))
        const split = rowSplitter({ header, maxRowBytes: 1000 })
        const read = []
        for (let at = 0; at < bytes.length; at += pieceBytes) {
          read.push(...split(bytes.subarray(at, at + pieceBytes), at + pieceBytes >= bytes.length).rows)
        }
        const lineOf = (index) =>
          records
            .slice(0, index + 1)
            .join("")
            .split(/\r\n|\r|\n/).length
        expect(read.map(({ cells, line }) => [line, cells])).toEqual(
          written.map((cells, index) => [lineOf(index), cells])
        )
      }
    )
  )
})
