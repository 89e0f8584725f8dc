/** How a value's canonical text is written for Postgres and for JSON, and read back from Postgres. */
import { durationFromSql, durationToSql } from "./durations.js"
import { readList } from "./json.js"
import type { ValueType } from "./types.js"

/** A value in its canonical text, or null when it is absent. */
export type Value = string | null

type Recode = (text: string) => string

const unchanged: Recode = (text) => text

const elementsOf = (list: string): Array<Value> => readList(list) as Array<Value>

export const sqlType = (type: ValueType): string => {
  switch (type.name) {
    case "string":
    case "text":
    case "uri":
    case "enum":
    case "tuple":
      return "text"
    case "integer":
      return "bigint"
    case "decimal":
      return `numeric(${type.precision},${type.scale})`
    case "float":
      return "double precision"
    case "boolean":
    case "date":
      return type.name
    case "timestamp":
      return "timestamp with time zone"
    case "duration":
      return "interval"
    case "json":
      return "jsonb"
    case "array":
      return `${sqlType(type.of)}[]`
  }
}

export const sqlWriter = (type: ValueType): Recode => {
  if (type.name === "duration") return durationToSql
  if (type.name !== "array") return unchanged
  const write = sqlWriter(type.of)
  const literal = (element: Value): string =>
    element === null ? "NULL" : `"${write(element).replace(/["\\]/g, "\\$&")}"`
  return (list) => `{${elementsOf(list).map(literal).join(",")}}`
}

/** The expression to select for `rowReader`. */
export const sqlSelector = (type: ValueType, column: string): string =>
  type.name === "array" ? `to_json(${column}::text[])` : column

/** Expects the output settings of `Database.cursor`: ISO dates and intervals, in UTC. */
const sqlReader = (type: ValueType): Recode => {
  switch (type.name) {
    case "boolean":
      return (text) => (text.startsWith("t") ? "true" : "false")
    case "float":
      return (text) => String(Number(text))
    case "timestamp":
      // A person's own query can give infinity, or a year that has no four digits.
      return (text) =>
        text[10] === " " && text.endsWith("+00")
          ? `${text.slice(0, 10)}T${text.slice(11, 19)}.${text.slice(20, -3).padEnd(6, "0")}Z`
          : text
    case "duration":
      return durationFromSql
    case "array": {
      const [read, write] = [sqlReader(type.of), jsonWriter(type.of)]
      const element = (text: Value): string => (text === null ? "null" : write(read(text)))
      return (list) => `[${elementsOf(list).map(element).join(",")}]`
    }
    default:
      return unchanged
  }
}

/** Integers keep all their digits as JSON numbers; decimals are strings, so that their scale survives a parser. */
export const jsonWriter = (type: ValueType): Recode => {
  if (type.name === "float") return (text) => (Number.isFinite(Number(text)) ? text : JSON.stringify(text))
  return ["integer", "boolean", "json", "array", "tuple"].includes(type.name)
    ? unchanged
    : (text) => JSON.stringify(text)
}

/** Turns a row of Postgres's texts into canonical ones, in place. */
export const rowReader = (types: ReadonlyArray<ValueType>): ((row: Array<Value>) => Array<Value>) => {
  const readers = types
    .map((type, index) => ({ index, read: sqlReader(type) }))
    .filter(({ read }) => read !== unchanged)
  return (row) => {
    for (const { index, read } of readers) if (row[index] !== null) row[index] = read(row[index]!)
    return row
  }
}
