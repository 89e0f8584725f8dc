import { atOrAfter, type ColumnType, type Dialect } from "./Dialect.js"
import { shortestFloat32 } from "./floats.js"

export const MYSQL: Dialect = {
  title: "MySQL",
  lexicon: {
    opening: /((?:#|--(?=\s|$))[^\n]*)|['"`]/y,
    takesBackslashes: (opening) => opening !== "`",
    nestsComments: false
  },
  quote: (name) => `\`${name.replaceAll("`", "``")}\``,
  mostNameParts: 2
}

/** What the protocol says of a column. */
export interface MysqlField {
  /** As the protocol calls it, such as LONGLONG. */
  readonly type: string
  readonly length: number
  readonly decimals: number
  readonly isUnsigned: boolean
}

const WIDE_INTEGER = { name: "decimal", precision: 20, scale: 0 } as const

// The driver's own reading of a float can be off in the last digit.
const asText = (expression: string): string => `CAST(${expression} AS CHAR)`

// MySQL takes a comparison with a value outside the type's range for false.
const EARLIEST = { date: "0001-01-01", local: "0001-01-01", instant: "1970-01-01 00:00:01" }

/** A zero date stands for no date. So it is absent, and its row is always read. */
const timeColumn = (ordering: "date" | "local" | "instant"): Omit<ColumnType, "typeName"> => ({
  type: { name: ordering === "date" ? "date" : "timestamp" },
  read: (text) => (text.startsWith("0000-00-00") ? "" : text.replace(" ", "T") + (ordering === "instant" ? "Z" : "")),
  ordering,
  from: (column, value) =>
    `${atOrAfter(column, `'${value.replace("T", " ").replace("Z", "")}'`)} OR ${column} < '${EARLIEST[ordering]}'`
})

const handlingOf = ({ decimals, isUnsigned, length, type }: MysqlField): Omit<ColumnType, "typeName"> => {
  switch (type) {
    case "TINY":
      // BOOLEAN is tinyint(1), which can hold other numbers too. As digits, it fits an Attribute of either type.
      return { type: { name: length === 1 ? "boolean" : "integer" }, ordering: "integer" }
    case "SHORT":
    case "INT24":
    case "LONG":
    case "YEAR":
      return { type: { name: "integer" }, ordering: "integer" }
    case "LONGLONG":
      return { type: isUnsigned ? WIDE_INTEGER : { name: "integer" }, ordering: "integer" }
    case "DECIMAL":
    case "NEWDECIMAL": {
      const digits = length - Number(decimals > 0) - Number(!isUnsigned)
      return {
        type: { name: "decimal", precision: Math.max(digits, decimals, 1), scale: decimals },
        ordering: "decimal"
      }
    }
    case "FLOAT":
      // The server prints six digits of a FLOAT, and all of a DOUBLE.
      return {
        type: { name: "float" },
        select: (column) => asText(`${column} + 0e0`),
        read: shortestFloat32,
        ordering: "float32"
      }
    case "DOUBLE":
      return { type: { name: "float" }, select: asText, ordering: "decimal" }
    case "BIT":
      return {
        type: length === 1 ? { name: "boolean" } : length < 64 ? { name: "integer" } : WIDE_INTEGER,
        select: (column) => `CAST(${column} AS UNSIGNED)`,
        read: length === 1 ? (text) => String(text === "1") : undefined
      }
    case "DATE":
    case "NEWDATE":
      return timeColumn("date")
    case "DATETIME":
      return timeColumn("local")
    case "TIMESTAMP":
      return timeColumn("instant")
    case "JSON":
      return { type: { name: "json" } }
    case "GEOMETRY":
      return { type: { name: "string" }, select: (column) => `ST_AsText(${column})` }
    default:
      return { type: { name: "string" } }
  }
}

/** Expects a session in UTC. */
export const mysqlColumnType = (field: MysqlField): ColumnType => ({
  typeName: /STRING|BLOB|VARCHAR/.test(field.type) ? "text or binary" : field.type.toLowerCase(),
  ...handlingOf(field)
})
