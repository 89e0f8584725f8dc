import { isUtf8 } from "node:buffer"
import type { Dialect } from "./boundaries.js"
import { placeColumns } from "./columns.js"
import { CsvFault, notUtf8 } from "./CsvFault.js"
import {
  commonWidth,
  filledCount,
  guessHeader,
  MAX_COLUMNS,
  namesIn,
  type Reading,
  readingsOf,
  seekHeader
} from "./headerSearch.js"

/** The header has to end within this much of the file. */
export const HEAD_BYTES = 1024 * 1024

export interface Header {
  readonly dialect: Dialect
  readonly line: number
  readonly columns: ReadonlyArray<string>
  /** With the empty ones after a trailing separator. In a single row, one more may come from an unquoted delimiter. */
  readonly mostCells: number
  /** Where each wanted column is. Without wanted columns, every position. */
  readonly positions: ReadonlyArray<number>
}

export interface HeaderRequest {
  readonly delimiter: string | undefined
  readonly trim: boolean
  /** The columns that a mapping reads. Without them the header is told from the shape of the rows. */
  readonly wanted: ReadonlyArray<string> | undefined
  /** Without a header, the first row's values would be quoted as "the columns found". */
  readonly sensitive: boolean
}

/** `head` is the start of the file as UTF-8, without a byte-order mark. */
export const findHeader = (head: Buffer, isWhole: boolean, request: HeaderRequest): Header | CsvFault => {
  if (/^(1f8b|504b0304)/.test(head.toString("hex", 0, 4))) {
    return new CsvFault(
      undefined,
      "The file is compressed, or is a workbook. End its name in .gz if it is gzip, set type: xlsx, or unpack it."
    )
  }
  const firstLine = head.subarray(
    0,
    head.findIndex((byte) => byte === 0x0a || byte === 0x0d) + 1 || (isWhole ? head.length : 0)
  )
  if (!isUtf8(firstLine) || firstLine.includes(0)) return notUtf8(1)
  const readings = readingsOf(head, isWhole, request)
  if (readings.every(({ rows }) => rows.length === 0)) {
    const cause = head.includes('"')
      ? "No header was found: a quote is never closed."
      : isWhole
        ? "The file is empty."
        : "No header ends within the first megabyte."
    return new CsvFault(undefined, `${cause} Export it again.`)
  }
  return chooseHeader(readings, request)
}

/** One of the readings has rows, and none of those is blank. */
export const chooseHeader = (
  readings: ReadonlyArray<Reading>,
  request: Pick<HeaderRequest, "wanted" | "sensitive">
): Header | CsvFault => {
  const [{ dialect, rows }, row] =
    request.wanted === undefined ? guessHeader(readings) : seekHeader(readings, request.wanted)
  const columns = namesIn(row)
  const fault = (message: string): CsvFault => new CsvFault(row.line, message)
  if (columns.some((name) => name.includes("\0"))) return notUtf8(row.line)
  if (columns.length > MAX_COLUMNS) return fault(`The header has more than ${MAX_COLUMNS} columns. Export fewer.`)

  const positions = placeColumns(columns, request.wanted ?? columns, "header", request.sensitive)
  if (typeof positions === "string") {
    return columns.some((name) => name.includes("\ufffd")) ? notUtf8(row.line) : fault(positions)
  }
  // Skipping rows of data as if they were a title would remove their Records. A title is short, or set off by a blank row.
  const preamble = rows.filter(({ line }) => line < row.line)
  const isSetOff = preamble.at(-1)?.line !== row.line - 1
  const leastFilled = isSetOff ? Math.max(3, columns.length) : Math.min(2, columns.length)
  const above = preamble.filter((other) => other.cells.length >= columns.length && filledCount(other) >= leastFilled)[
    isSetOff ? 1 : 0
  ]
  if (above !== undefined) {
    const advice = "Move it below, remove it, or set it off with a blank row if it is a title."
    return new CsvFault(
      above.line,
      `This row looks like data, but stands above the header on line ${row.line}. ${advice}`
    )
  }
  const mostCells = Math.max(row.cells.length, commonWidth(rows.filter(({ line }) => line > row.line)).width)
  return { dialect, line: row.line, columns, mostCells, positions }
}
