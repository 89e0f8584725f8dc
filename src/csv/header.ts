import { isUtf8 } from "node:buffer"
import { MAX_ATTRIBUTES } from "../schema/rules.js"
import { listed, quoted } from "../text/phrases.js"
import { type Dialect, findBoundaries } from "./boundaries.js"
import { cellsOf, filledWidth } from "./cells.js"
import { matchColumns } from "./columns.js"
import { CsvFault, notUtf8 } from "./CsvFault.js"

/** The header has to end within this much of the file. */
export const HEAD_BYTES = 1024 * 1024
export const MAX_COLUMNS = 16 * MAX_ATTRIBUTES
const MAX_TITLE_ROWS = 20
const SAMPLE_ROWS = 60
const DELIMITERS = [",", ";", "\t", "|"]

export interface Header {
  readonly dialect: Dialect
  readonly line: number
  readonly columns: ReadonlyArray<string>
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

interface Row {
  readonly line: number
  readonly cells: ReadonlyArray<string>
}

interface Reading {
  readonly dialect: Dialect
  readonly rows: ReadonlyArray<Row>
}

// A row of bare separators is blank under every delimiter, not only its own.
const filledCount = ({ cells }: Row): number => cells.filter((cell) => /[^\s,;|]/.test(cell)).length

const namesIn = ({ cells }: Row): Array<string> =>
  cells.slice(0, filledWidth(cells)).map((cell, position) => cell.trim().normalize("NFC") || `column_${position + 1}`)

const readingsOf = (head: Buffer, isWhole: boolean, request: HeaderRequest): Array<Reading> => {
  const declared = /^"?sep=([\t -/:-@[-`{-~])"?[,;\t]*[\r\n]/i.exec(head.toString("latin1", 0, 200))?.[1]
  const only = request.delimiter ?? declared
  return (only === undefined ? DELIMITERS : [only]).map((delimiter) => {
    const dialect = { delimiter, trim: request.trim }
    const spans = findBoundaries(head, dialect, 1, isWhole).spans.slice(declared === undefined ? 0 : 1, SAMPLE_ROWS)
    const rows = cellsOf(head, spans, dialect).map((cells = [], index) => ({ line: spans[index]!.line, cells }))
    return { dialect, rows: rows.filter((row) => filledCount(row) > 0) }
  })
}

/** Picks the delimiter that splits the most rows alike, and as the header the first row that is not a title. */
const guessHeader = (readings: ReadonlyArray<Reading>): readonly [Reading, Row] => {
  const guesses = readings.map((reading) => {
    const { rows } = reading
    const sharing = (width: number): number => rows.filter(({ cells }) => cells.length === width).length
    const widths = rows.map(({ cells }) => cells.length)
    const width = widths.reduce((best, other) => (sharing(other) > sharing(best) ? other : best), widths.at(-1) ?? 0)
    const filled = Math.max(...rows.map(({ cells }) => (cells.length === width ? filledWidth(cells) : 0)))
    const isHeader = (row: Row): boolean =>
      filledCount(row) * 2 > filled || (filled === 2 && filledWidth(row.cells) === 2)
    const header = rows.slice(0, MAX_TITLE_ROWS + 1).find(isHeader) ?? rows[0]
    // A delimiter that the first row lacks, with as many rows to split, is more likely a decimal comma or prose.
    return { reading, header, score: width > 1 ? sharing(width) + width / (width + 1) : 0 }
  })
  const { header, reading } = guesses
    .filter((guess) => guess.header !== undefined)
    .reduce((best, guess) => (guess.score > best.score ? guess : best))
  return [reading, header!]
}

/** Picks the delimiter and the row that have the most of the wanted columns. */
const seekHeader = (readings: ReadonlyArray<Reading>, wanted: ReadonlyArray<string>): readonly [Reading, Row] => {
  let [best, most] = [guessHeader(readings), 0]
  for (let index = 0; index <= MAX_TITLE_ROWS && most < wanted.length; index++) {
    for (const reading of readings) {
      const row = reading.rows[index]
      if (row === undefined || row.cells.length > MAX_COLUMNS) continue
      const found = matchColumns(namesIn(row), wanted).filter((match) => match.length > 0).length
      if (found > most) [best, most] = [[reading, row], found]
    }
  }
  return best
}

/** `head` is the start of the file as UTF-8, without a byte-order mark. */
export const findHeader = (head: Buffer, isWhole: boolean, request: HeaderRequest): Header | CsvFault => {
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
  const [{ dialect, rows }, row] =
    request.wanted === undefined ? guessHeader(readings) : seekHeader(readings, request.wanted)
  const columns = namesIn(row)
  const fault = (message: string): CsvFault => new CsvFault(row.line, message)
  if (columns.some((name) => name.includes("\0"))) return notUtf8(row.line)
  if (columns.length > MAX_COLUMNS) return fault(`The header has more than ${MAX_COLUMNS} columns. Export fewer.`)

  const wanted = request.wanted ?? columns
  const matches = matchColumns(columns, wanted)
  const missing = wanted.filter((_, index) => matches[index]!.length === 0)
  if (missing.length > 0) {
    if (columns.some((name) => name.includes("\ufffd"))) return notUtf8(row.line)
    const found =
      request.sensitive && missing.length * 2 > wanted.length
        ? "What stands there is not shown, since it may be sensitive values."
        : `Its columns are ${listed(columns.map(quoted))}.`
    return fault(`The header lacks ${listed(missing.map(quoted))}. ${found} Fix the file, or the Source's mapping.`)
  }
  const repeated = matches.find((match) => match.length > 1)
  if (repeated !== undefined) {
    const places = listed(repeated.map((position) => position + 1))
    return fault(
      `The header has ${quoted(columns[repeated[0]!]!)} more than once, as columns ${places}. Rename all but one.`
    )
  }
  // Skipping rows of data as if they were a title would remove their Records. A title is short, or set off by a blank row.
  const preamble = rows.filter(({ line }) => line < row.line)
  const isSetOff = preamble.at(-1)?.line !== row.line - 1
  const leastFilled = isSetOff ? Math.max(3, columns.length) : Math.min(2, columns.length)
  const above = preamble.find((other) => other.cells.length >= columns.length && filledCount(other) >= leastFilled)
  if (above !== undefined) {
    const advice = "Move it below, remove it, or set it off with a blank row if it is a title."
    return new CsvFault(
      above.line,
      `This row looks like data, but stands above the header on line ${row.line}. ${advice}`
    )
  }
  return { dialect, line: row.line, columns, positions: matches.map((match) => match[0]!) }
}
