import { type Options, parse } from "csv-parse/sync"
import type { Dialect, Span } from "./boundaries.js"

export const parserOptions = ({ delimiter, trim }: Dialect): Options => ({
  delimiter,
  trim,
  record_delimiter: "\n",
  relax_quotes: true
})

/** csv-parse takes three times as long as this, and without a quote there is nothing more to do. */
export const splitUnquoted = (
  line: string,
  { delimiter, trim }: Pick<Dialect, "delimiter" | "trim">
): Array<string> => {
  const cells: Array<string> = []
  for (let start = 0; ;) {
    const end = line.indexOf(delimiter, start)
    const cell = end < 0 ? line.slice(start) : line.slice(start, end)
    cells.push(trim ? cell.trim() : cell)
    if (end < 0) return cells
    start = end + 1
  }
}

/** One call for all of them, since setting a parser up costs as much as a hundred rows. */
const parseQuoted = (bytes: Buffer, spans: ReadonlyArray<Span>, dialect: Dialect): Array<Array<string>> => {
  if (spans.length === 0) return []
  const joined = Buffer.alloc(
    spans.reduce((size, { end, start }) => size + end - start + 1, 0),
    "\n"
  )
  let at = 0
  for (const { end, start } of spans) at += bytes.copy(joined, at, start, end) + 1
  return parse(joined, { ...parserOptions(dialect), relax_column_count: true })
}

/** The cells of each span, or undefined where its quotes are broken. */
export const cellsOf = (
  bytes: Buffer,
  spans: ReadonlyArray<Span>,
  dialect: Dialect
): Array<Array<string> | undefined> => {
  const quoted = parseQuoted(
    bytes,
    spans.filter(({ quoting }) => quoting === "sound"),
    dialect
  )
  let taken = 0
  return spans.map(({ end, quoting, start }) =>
    quoting === "none"
      ? splitUnquoted(bytes.toString("utf8", start, end), dialect)
      : quoting === "sound"
        ? quoted[taken++]
        : undefined
  )
}

export const isBlank = (cell: string): boolean => cell.trim() === ""

/** How many cells there are, not counting blank ones at the end. */
export const filledWidth = (cells: ReadonlyArray<string>): number => cells.findLastIndex((cell) => !isBlank(cell)) + 1
