import { snakeCase } from "../text/names.js"
import { quoted } from "../text/phrases.js"
import type { DecimalSeparator } from "../values/numbers.js"
import type { ArrayType, ScalarType } from "../values/types.js"
import type { ColumnEvidence } from "./ColumnEvidence.js"

export interface InferredColumn {
  readonly name: string
  readonly type: ScalarType | ArrayType
  readonly dateFormat?: string
  /** What was ambiguous about it, and how to choose otherwise. */
  readonly doubt?: string
}

/** There, 1.10 is not 1.1. */
const NUMBERING = /(?:^|_)(?:version|release|section|chapter|clause)$/
const LONGEST_STRING = 255
const OPEN_SCALE = 6
/** A few commas in a column of whole numbers are more likely lists, such as `2,2` for two currencies. */
const LEAST_SHARE_WITH_COMMA = 0.2

/** Undefined when the default reads the file right. */
export const inferSeparator = (columns: ReadonlyArray<ColumnEvidence>): DecimalSeparator => {
  const forComma = columns.filter(
    ({ filled, withComma, withPoint }) =>
      withComma.fits && !withPoint.fits && withComma.withDecimals >= filled * LEAST_SHARE_WITH_COMMA
  )
  const forPoint = columns.filter(
    ({ withComma, withPoint }) => withPoint.fits && !withComma.fits && withPoint.withDecimals > 0
  )
  if (forComma.length > forPoint.length) return ","
  return columns.some(({ withPoint }) => withPoint.type() !== undefined && withPoint.withThousandsMarks > 0)
    ? "."
    : undefined
}

/** For an input with numbers of its own, which has no `decimal_separator`: a number with marks in it is text there. */
export const inferTypedColumn = (
  column: ColumnEvidence,
  declared: InferredColumn["type"] | undefined
): InferredColumn => {
  const { name, withPoint } = column
  // MySQL's boolean is a tinyint(1), which holds other numbers too.
  if (declared?.name === "boolean" && column.hasOtherDigits) return { name, type: { name: "integer" } }
  if (declared !== undefined) return { name, type: declared }
  const { dateFormat, doubt, type } = inferColumn(column, undefined)
  const isNumber = ["integer", "decimal", "float"].includes(type.name)
  if (isNumber && withPoint.withThousandsMarks > 0) return { name, type: { name: "string" } }
  return { name, type, dateFormat, doubt: doubt?.includes("decimal") ? undefined : doubt }
}

/** A database's number without a scale may get more decimals than its rows have today. */
export const inferOpenDecimal = (column: ColumnEvidence): InferredColumn => {
  const type = column.withPoint.roomyDecimal(OPEN_SCALE)
  return type === undefined ? inferTypedColumn(column, undefined) : { name: column.name, type }
}

/** The most specific type that loses nothing of any cell. */
export const inferColumn = (column: ColumnEvidence, separator: DecimalSeparator): InferredColumn => {
  const { dates, name, withComma, withPoint } = column
  const text = {
    name,
    type: { name: column.hasLineEnds || column.longest > LONGEST_STRING ? "text" : "string" }
  } as const
  if (column.filled === 0) return text
  if (column.isBoolean) return { name, type: { name: "boolean" } }
  const number = (separator === "," ? withComma : withPoint).type()
  if (number?.name === "decimal" && NUMBERING.test(snakeCase(name))) return text
  if (number !== undefined) {
    const mayBeThousands = separator === undefined && withComma.fits && withPoint.withDecimals > 0
    const doubt = `The points in ${quoted(name)} are read as decimal points. If they mark thousands, start again with --decimal-separator ,`
    return mayBeThousands ? { name, type: number, doubt } : { name, type: number }
  }
  if (dates.isSelfEvident) return { name, type: { name: dates.hasTime ? "timestamp" : "date" } }
  const [format, rival] = dates.formats()
  if (format !== undefined && rival === undefined) {
    return { name, type: { name: format.includes("%M") ? "timestamp" : "date" }, dateFormat: format }
  }
  const stays = `The column ${quoted(name)} stays a string, since it is ambiguous:`
  if (format !== undefined) {
    return {
      ...text,
      doubt: `${stays} the day or the month may come first. For dates, change its type and add a parse_date transform with the format ${format} or ${rival}.`
    }
  }
  return (separator === "," ? withPoint : withComma).type() === undefined
    ? text
    : {
        ...text,
        doubt: `${stays} its marks may stand for decimals, thousands or lists. For numbers, change its type and set decimal_separator on the Source.`
      }
}
