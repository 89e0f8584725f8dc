/** What an incremental Source reads from a row beside its values. */
import { type Mark, numberMark, timeMark } from "../sync/watermarks.js"
import { timestampParser } from "../values/dates.js"
import { Misfit } from "../values/Misfit.js"
import { type DecimalSeparator, readNumeral } from "../values/numbers.js"
import type { MappingPlan } from "./plan.js"
import { type Cells, compileReading } from "./transforms.js"

const NOT_A_WATERMARK = new Misfit(
  "cannot be a watermark. That has to be a number, a date or a time. For another layout of date, map the column with parse_date"
)

// Words for nothing are text elsewhere, but here a wrong guess would delete a Record.
const NOTHING = /^(?:|false|f|no|n|off|\\x0*|null|none|nil|n\/?a|\\n|\[\]|\{\}|-?infinity)$/i
const ZERO = /^[-+]?0*[.,]?0*(?:e[-+]?\d+)?$/i
/** The dates that a column which may not be null holds for "never". */
const NEVER = /^(?:0000-00-00|0001-01-01|1753-01-01|1900-01-01|1970-01-01|9999-12-31)/

export const isTombstone = (cell: string): boolean =>
  cell !== "" && ![NOTHING, ZERO, NEVER].some((pattern) => pattern.test(cell.trim()))

const inUtc = timestampParser()

/** `timeOf` gives a canonical timestamp, or anything else when the text is none. */
export const readMark = (
  text: string,
  separator: DecimalSeparator = ".",
  timeOf: (text: string) => unknown = inUtc
): Mark | Misfit | null => {
  if (text === "") return null
  if (text[4] !== "-" || text[7] !== "-") {
    if (/^\\x[\da-f]{2,64}$/i.test(text)) return { type: "binary", units: BigInt(`0${text.slice(1)}`), scale: 0 }
    const numeral = readNumeral(text, separator)
    if (!(numeral instanceof Misfit)) return numberMark(numeral)
  }
  // Digits past the microsecond are cut, which can only make a read start earlier.
  const cut = /\d{7}/.test(text) ? text.replace(/(:\d\d[.,]\d{6})\d+/, "$1") : text
  const time = timeOf(cut)
  if (typeof time === "string") return timeMark(Date.parse(time), Number(time.slice(23, 26)))
  // A reading that clocks skip or repeat has no one place in the order. Like an empty one, it is always taken.
  return typeof inUtc(cut) === "string" || /^-?infinity$/.test(text) ? null : NOT_A_WATERMARK
}

export const compileMark = (
  { conventions, watermark }: MappingPlan,
  positionOf: (column: string) => number
): ((cells: Cells) => Mark | Misfit | null) => {
  if (watermark === undefined) return () => null
  const { column, transforms } = watermark
  const position = positionOf(column!)
  const read = compileReading(transforms, { name: "timestamp" }, { column, conventions, positionOf })
  if (transforms.length === 0) {
    return (cells) => readMark(cells[position]!.trim(), conventions.decimalSeparator, (text) => read(text, cells))
  }
  return (cells) => {
    const time = read(cells[position]!, cells)
    return time === null ? null : typeof time === "string" ? readMark(time) : NOT_A_WATERMARK
  }
}
