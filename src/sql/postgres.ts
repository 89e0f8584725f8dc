import { durationFromSql } from "../values/durations.js"
import { parseType, type ScalarType } from "../values/types.js"
import { atOrAfter, type ColumnType, type Dialect } from "./Dialect.js"

export const POSTGRES: Dialect = {
  title: "Postgres",
  lexicon: {
    opening: /(--[^\n\r]*)|[eE]?'|"|\$(?:[\p{L}_][\p{L}\p{N}_]*)?\$/uy,
    takesBackslashes: (opening) => /^e/i.test(opening),
    nestsComments: true
  },
  quote: (name) => `"${name.replaceAll('"', '""')}"`,
  mostNameParts: 2
}

/** A row of pg_type. Of an array, `name` and `category` are its elements'. */
export interface PostgresType {
  readonly name: string
  readonly category: string
  readonly isArray: boolean
  readonly moneyScale: number
}

const numericType = (modifier: number): ScalarType | undefined => {
  if (modifier < 0) return undefined
  // The scale has eleven bits and a sign, and may lie beyond the precision on either side.
  const [precision, scale] = [(modifier - 4) >> 16, (((modifier - 4) & 0x7ff) ^ 0x400) - 0x400]
  return parseType(`decimal(${Math.max(precision, scale, precision - scale)},${Math.max(scale, 0)})`) as ScalarType
}

/** Infinity and years before Christ stay as they are, and fail as any text that is no time does. */
const isoTime = (text: string): string =>
  text[10] !== " " ? text : `${text.slice(0, 10)}T${text.endsWith("+00") ? `${text.slice(11, -3)}Z` : text.slice(11)}`

/** ISO 8601 has one sign for the whole, so an interval whose parts differ in sign stays as it is, and fails. */
const isoIntervals = (text: string): string =>
  text.replace(/P[-\w.]+/g, (interval) => (/[A-Z]\d/.test(interval) ? interval : durationFromSql(interval)))

const asJson = (column: string): string => `pg_catalog.to_json(${column})`

const scalarOf = ({ category, moneyScale, name }: PostgresType, modifier: number): Omit<ColumnType, "typeName"> => {
  const from = (column: string, value: string): string => atOrAfter(column, `'${value}'::pg_catalog.${name}`)
  switch (name) {
    case "bool":
      return { type: { name: "boolean" }, read: (text) => (text === "t" ? "true" : "false") }
    case "int2":
    case "int4":
    case "int8":
    case "oid":
      return { type: { name: "integer" }, ordering: "integer" }
    case "numeric":
      return { type: numericType(modifier), ordering: "decimal" }
    case "money":
      return { type: { name: "decimal", precision: 19, scale: moneyScale }, select: (column) => `${column}::numeric` }
    case "float4":
      return { type: { name: "float" }, ordering: "float32", from }
    case "float8":
      return { type: { name: "float" }, ordering: "decimal", from }
    case "date":
      return { type: { name: "date" }, ordering: "date", from }
    case "timestamp":
      return { type: { name: "timestamp" }, read: isoTime, ordering: "local", from }
    case "timestamptz":
      return { type: { name: "timestamp" }, read: isoTime, ordering: "instant", from }
    case "interval":
      return { type: { name: "duration" }, read: isoIntervals }
    case "bpchar":
      return { type: { name: "string" }, isPadded: true }
    case "json":
    case "jsonb":
      return { type: { name: "json" } }
    default:
      return category === "C" || name === "record" || name === "hstore"
        ? { type: { name: "json" }, select: asJson }
        : { type: { name: "string" } }
  }
}

/** Expects the reader's session: ISO dates and intervals in UTC, and bytes in hexadecimal. */
export const postgresColumnType = (described: PostgresType, modifier: number): ColumnType => {
  const { isArray, name } = described
  const scalar = scalarOf(described, modifier)
  if (!isArray) return { typeName: name, ...scalar }
  const of = scalar.type as ScalarType | undefined
  return {
    typeName: `${name}[]`,
    type: of === undefined || of.name === "json" ? { name: "json" } : { name: "array", of },
    select: (column) => asJson(name === "money" ? `${column}::numeric[]` : column),
    read: name === "interval" ? isoIntervals : undefined
  }
}
