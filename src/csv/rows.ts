import { isUtf8 } from "node:buffer"
import type { RowBatch, RowError, Skip, SourceRow } from "../sync/rows.js"
import { counted, grouped } from "../text/phrases.js"
import { findBoundaries, type Span } from "./boundaries.js"
import { cellsOf, filledWidth, isBlank } from "./cells.js"
import { CsvFault, notUtf8 } from "./CsvFault.js"
import type { Header } from "./header.js"

export interface RowRules {
  readonly header: Header
  readonly maxRowBytes: number
  readonly totalsRows: "skip" | "keep" | undefined
  readonly skip: Skip | undefined
}

/** Takes the file's UTF-8 in pieces of any size, and gives the rows that each piece completes. */
export type RowSplitter = (piece: Uint8Array, isLast: boolean) => Omit<RowBatch, "progress"> | CsvFault

export const TOTALS_ROW =
  "This looks like a row of totals. Remove it, or set totals_rows on the Source: skip, or keep if it is a Record"
const STRAY_QUOTE = 'Text follows a closing quote. Put the whole cell in quotes, and write each quote inside it as ""'
const DITTO_MARKS =
  'A cell that is a lone quote makes one cell of the rows up to the next. Write such a cell as """", or set exact_text if one cell is meant'

const TOTALS_LABEL = /^(?:(?:grand |sub-?)?totals?|sum):?$/i

export const isTotals = (cells: ReadonlyArray<string>): boolean => {
  if (cells[0]!.length > 13 || !TOTALS_LABEL.test(cells[0]!)) return false
  const figures = cells.slice(1).filter((cell) => !isBlank(cell))
  return figures.length > 0 && figures.length < cells.length - 1 && figures.every((cell) => /^[-+\d\s.,']+$/.test(cell))
}

/** Whether a row's raw bytes serve as its identity. Otherwise a change in an unwanted column would count as one. */
export const wantsEveryColumn = ({ columns, positions }: Header): boolean => new Set(positions).size === columns.length

export const rowSplitter = ({ header, maxRowBytes, skip, totalsRows }: RowRules): RowSplitter => {
  const { columns, dialect, mostCells, positions } = header
  const isRaw = wantsEveryColumn(header)
  const repeatsHeader = (cells: ReadonlyArray<string>): boolean =>
    cells[0] === columns[0] && columns.length > 1 && columns.every((name, position) => cells[position] === name)
  const tooLong = (line: number): CsvFault =>
    new CsvFault(
      line,
      `The row is longer than ${grouped(maxRowBytes)} bytes. Close its open quote, or raise scribe.sources.csv.max_row_bytes.`
    )
  const problemWith = (cells: ReadonlyArray<string>, span: Span): string | undefined => {
    if (
      cells.length < columns.length ||
      cells.length > mostCells ||
      (cells.length > columns.length && filledWidth(cells) > columns.length)
    ) {
      const advice =
        cells.length < columns.length
          ? "Add the missing ones"
          : `Quote cells that hold a ${JSON.stringify(dialect.delimiter)}, or name the extra column`
      return `The row has ${counted(cells.length, "cell")} and the header has ${columns.length}. ${advice}`
    }
    return dialect.trim && span.quoting !== "none" && cells.some(swallowsRows) ? DITTO_MARKS : undefined
  }
  // Two cells that are a lone quote make valid CSV of the rows between them, whose Records would seem gone.
  const swallowsRows = (cell: string): boolean => {
    if (!cell.includes("\n")) return false
    const lines = cell.split(/\r?\n/).map((text) => text.split(dialect.delimiter))
    return (
      columns.length > 1 &&
      lines[0]![0] === "" &&
      lines.at(-1)!.at(-1) === "" &&
      lines[0]!.length + lines.at(-1)!.length === columns.length + 1
    )
  }

  let rest: Buffer = Buffer.alloc(0)
  let line = 1

  return (piece, isLast) => {
    const bytes = Buffer.concat([rest, piece])
    const { consumed, nextLine, spans } = findBoundaries(bytes, dialect, line, isLast)
    const { buffer, byteOffset } = bytes
    const rawOf = ({ end, start }: Span): Uint8Array => new Uint8Array(buffer, byteOffset + start, end - start)
    if (!isUtf8(bytes.subarray(0, consumed))) return notUtf8(spans.find((span) => !isUtf8(rawOf(span)))!.line)
    rest = bytes.subarray(consumed)
    line = nextLine
    if (rest.length > maxRowBytes + 1) return tooLong(line)

    let skipped = 0
    const unknown: Array<Span> = []
    for (const span of spans) {
      if (span.end - span.start > maxRowBytes) return tooLong(span.line)
      if (span.quoting === "unclosed") {
        return new CsvFault(
          span.line,
          "The file ends inside a quoted cell of this row. Close the quote, or export the file again if it was cut off."
        )
      }
      if (span.line <= header.line) continue
      if (isRaw && skip?.(rawOf(span), span.line)) skipped++
      else unknown.push(span)
    }

    const rows: Array<SourceRow> = []
    const errors: Array<RowError> = []
    const parsed = cellsOf(bytes, unknown, dialect)
    for (let index = 0; index < unknown.length; index++) {
      const span = unknown[index]!
      const cells = parsed[index]
      let problem: string | undefined
      if (cells === undefined) problem = STRAY_QUOTE
      else if (cells.every(isBlank) || repeatsHeader(cells)) continue
      else if (cells.length < columns.length && span.end === bytes.length) {
        return new CsvFault(
          span.line,
          `The file ends after ${cells.length} of this row's ${columns.length} cells, as if it was cut off. Export it again.`
        )
      } else if (totalsRows !== "keep" && isTotals(cells)) {
        if (totalsRows === "skip") continue
        problem = TOTALS_ROW
      } else if ((problem = problemWith(cells, span)) === undefined) {
        const identity = isRaw ? rawOf(span) : Buffer.from(JSON.stringify(positions.map((position) => cells[position])))
        if (!isRaw && skip?.(identity, span.line)) skipped++
        else rows.push({ line: span.line, cells, identity })
        continue
      }
      errors.push({ line: span.line, column: null, message: problem })
    }
    return { rows, errors, skipped }
  }
}
