import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { ResultBatch } from "../../../services/Queries.js"
import { csvLine } from "../../../src/csv/write.js"
import { counted } from "../../../src/text/phrases.js"
import { jsonWriter, type Value } from "../../../src/values/encodings.js"
import { warn, write } from "../output.js"
import { layOut } from "../table.js"

export type RowFormat = "table" | "csv" | "jsonl" | "json"

interface Printer {
  readonly start: string
  readonly row: (row: ReadonlyArray<Value>) => string
  readonly end: Effect.Effect<void>
}

const objectWriter = (columns: ResultBatch["columns"]): Printer["row"] => {
  const members = columns.map(({ name, type }, index) => ({
    label: `${index === 0 ? "" : ","}${JSON.stringify(name)}:`,
    write: jsonWriter(type)
  }))
  return (row) => {
    let text = "{"
    for (let index = 0; index < members.length; index++) {
      const value = row[index] ?? null
      text += members[index]!.label + (value === null ? "null" : members[index]!.write(value))
    }
    return text + "}"
  }
}

const printerFor = (format: RowFormat, { columns, rows }: ResultBatch): Printer => {
  const names = columns.map(({ name }) => name)
  const object = objectWriter(columns)
  switch (format) {
    case "csv":
      return { start: csvLine(names), row: csvLine, end: Effect.void }
    case "jsonl":
      return { start: "", row: (row) => `${object(row)}\n`, end: Effect.void }
    case "json": {
      let count = 0
      return { start: "[", row: (row) => (count++ === 0 ? "" : ",\n") + object(row), end: write("]\n") }
    }
    case "table": {
      const { heading, hiddenColumns, line } = layOut(names, rows, true)
      const end =
        hiddenColumns === 0
          ? Effect.void
          : warn(`${counted(hiddenColumns, "more column")} did not fit. --format csv has them all.`)
      return { start: `${heading.join("\n")}\n`, row: (row) => `${line(row)}\n`, end }
    }
  }
}

/** Prints rows as they arrive, and gives their number. */
export const printRows = <E>(format: RowFormat, batches: Stream.Stream<ResultBatch, E>): Effect.Effect<number, E> =>
  Effect.gen(function* () {
    let printer: Printer | undefined
    const count = yield* Stream.runFoldEffect(batches, 0, (count, batch) => {
      const start = printer === undefined ? (printer = printerFor(format, batch)).start : ""
      return Effect.as(write(start + batch.rows.map(printer.row).join("")), count + batch.rows.length)
    })
    yield* printer?.end ?? Effect.void
    return count
  })
