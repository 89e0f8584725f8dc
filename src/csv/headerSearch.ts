/** Which delimiter a file has, and which of its first rows is the header. */
import { type Dialect, findBoundaries } from "./boundaries.js"
import { cellsOf, filledWidth } from "./cells.js"
import { matchColumns } from "./columns.js"

export const MAX_COLUMNS = 16_000
const MAX_TITLE_ROWS = 20
export const SAMPLE_ROWS = 60
const DELIMITERS = [",", ";", "\t", "|"]

interface Row {
  readonly line: number
  readonly cells: ReadonlyArray<string>
}

export interface Reading {
  readonly dialect: Dialect
  readonly rows: ReadonlyArray<Row>
}

// A row of bare separators is blank under every delimiter, not only its own.
export const filledCount = ({ cells }: Row): number => cells.filter((cell) => /[^\s,;|]/.test(cell)).length

export const namesIn = ({ cells }: Row): Array<string> =>
  cells.slice(0, filledWidth(cells)).map((cell, position) => cell.trim().normalize("NFC") || `column_${position + 1}`)

export const readingsOf = (
  head: Buffer,
  isWhole: boolean,
  request: Pick<Dialect, "trim"> & { readonly delimiter: string | undefined }
): Array<Reading> => {
  const declared = /^"?sep=([\t -/:-@[-`{-~])"?[,;\t]*[\r\n]/i.exec(head.toString("latin1", 0, 200))?.[1]
  const only = request.delimiter ?? declared
  return (only === undefined ? DELIMITERS : [only]).map((delimiter) => {
    const dialect = { delimiter, trim: request.trim }
    const spans = findBoundaries(head, dialect, 1, isWhole).spans.slice(declared === undefined ? 0 : 1, SAMPLE_ROWS)
    const rows = cellsOf(head, spans, dialect).map((cells = [], index) => ({ line: spans[index]!.line, cells }))
    return { dialect, rows: rows.filter((row) => filledCount(row) > 0) }
  })
}

export const commonWidth = (rows: ReadonlyArray<Row>): { readonly width: number; readonly count: number } =>
  rows
    .map(({ cells: { length } }) => ({
      width: length,
      count: rows.filter(({ cells }) => cells.length === length).length
    }))
    .reduceRight((best, other) => (other.count > best.count ? other : best), { width: 0, count: 0 })

/** A number or a date, which a column is seldom named. */
export const looksLikeValue = (cell: string): boolean => /^[-+]?\d[\d\s.,:/T-]*$/.test(cell)

const firstHeader = (rows: ReadonlyArray<Row>, width: number): Row | undefined => {
  // Most rows decide, so that one with notes beside the table does not make the header look like a title.
  const widths = rows.flatMap(({ cells }) => (cells.length === width ? [filledWidth(cells)] : [])).sort((a, b) => a - b)
  const filled = Math.max(Math.min(2, width), widths[Math.floor((widths.length - 1) * 0.75)] ?? 0)
  const [first, ...later] = rows
    .slice(0, MAX_TITLE_ROWS + 1)
    .filter((row) => filledCount(row) * 2 > filled || (filled === 2 && filledWidth(row.cells) === 2))
  const hasValue = ({ cells }: Row): boolean => cells.some(looksLikeValue) || cells[0]!.startsWith("# ")
  if (first === undefined || !hasValue(first)) return first ?? rows[0]
  // Details of the export, such as its date, can be as wide as the table. A blank row then sets them off.
  const setOff = later.find((row) => !rows.some(({ line }) => line === row.line - 1))
  return setOff === undefined || hasValue(setOff) ? first : setOff
}

/** Picks the delimiter that splits the most rows alike, and as the header the first row that is not a title. */
export const guessHeader = (readings: ReadonlyArray<Reading>): readonly [Reading, Row] => {
  const { reading, width } = readings
    .filter(({ rows }) => rows.length > 0)
    .map((reading) => {
      const { count, width } = commonWidth(reading.rows)
      return { reading, width, score: width > 1 ? count + width / (width + 1) : 0 }
    })
    .reduce((best, guess) => (guess.score > best.score ? guess : best))
  return [reading, firstHeader(reading.rows, width)!]
}

/** Picks the delimiter and the row that have the most of the wanted columns. */
export const seekHeader = (
  readings: ReadonlyArray<Reading>,
  wanted: ReadonlyArray<string>
): readonly [Reading, Row] => {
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
