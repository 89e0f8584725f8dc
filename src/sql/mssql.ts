import { atOrAfter, type ColumnType, type Derived, type Dialect } from "./Dialect.js"
import { shortestFloat32 } from "./floats.js"
import { textOf, type Token } from "./tokens.js"

/** Where the statement starts, after its common table expressions. */
const statementStart = (tokens: ReadonlyArray<Token>): number => {
  if (tokens[0]!.text !== "WITH") return 0
  const followsList = ({ depth, text }: Token, index: number): boolean =>
    depth === 0 && tokens[index - 1]?.text === ")" && text !== "AS" && text !== ","
  return Math.max(0, tokens.findIndex(followsList))
}

/** A derived table takes no WITH, and no ORDER BY without TOP or OFFSET. */
const derive = (query: string, tokens: ReadonlyArray<Token>): Derived => {
  const start = statementStart(tokens)
  const statement = tokens.slice(start)
  const words = statement.filter(({ depth }) => depth === 0).map(({ text }) => text)
  const order = words.lastIndexOf("ORDER")
  // OFFSET is no reserved word, so a column may have that name. The clause ends in ROW or ROWS.
  const hasOffset = /\bOFFSET .+ ROWS?\b/.test(words.slice(order).join(" "))
  // After a UNION, a TOP belongs to one side, and the ORDER BY to the whole.
  const hasTop = words.includes("TOP") && !words.some((word) => /^(UNION|EXCEPT|INTERSECT)$/.test(word))
  return {
    prefix: start === 0 ? "" : `${textOf(query, tokens.slice(0, start))} `,
    body: textOf(query, statement) + (order >= 0 && !hasOffset && !hasTop ? " OFFSET 0 ROWS" : "")
  }
}

export const MSSQL: Dialect = {
  title: "SQL Server",
  lexicon: { opening: /(--[^\n\r]*)|['"[]/y, takesBackslashes: () => false, nestsComments: true },
  quote: (name) => `[${name.replaceAll("]", "]]")}]`,
  mostNameParts: 3,
  derive
}

/** A row of sp_describe_first_result_set. A CLR type, such as geography, has no name there. */
export interface MssqlField {
  readonly system_type_name: string | null
  readonly precision: number
  readonly scale: number
}

/** Styles of CONVERT. Money loses two of its four decimals in the default one. */
const STYLE = { money: 2, date: 23, time: 121, iso: 126 }

const asText =
  (style?: number) =>
  (column: string): string =>
    `CONVERT(nvarchar(50), ${column}${style === undefined ? "" : `, ${style}`})`

// The server knows every code page, and the driver does not.
const asUnicode = (column: string): string => `CONVERT(nvarchar(max), ${column})`

/** The watermark is converted, and not the column, so that an index serves. */
const timeColumn = (
  type: string,
  ordering: "local" | "instant",
  fit = (value: string) => value
): Omit<ColumnType, "typeName"> => ({
  type: { name: "timestamp" },
  select: asText(STYLE.iso),
  ordering,
  from: (column, value) => atOrAfter(column, `CAST('${fit(value)}' AS ${type})`)
})

/** The older types refuse more than three decimals, and a time before their first year. */
const legacyTime = (firstYear: string) => (value: string) =>
  value < firstYear ? `${firstYear}-01-01T00:00:00` : value.slice(0, 23)

const handlingOf = (name: string, field: MssqlField, ceiling: string | undefined): Omit<ColumnType, "typeName"> => {
  const decimal = { name: "decimal", precision: field.precision, scale: field.scale } as const
  const string = { name: "string" } as const
  switch (name) {
    case "bit":
      return { type: { name: "boolean" } }
    case "tinyint":
    case "smallint":
    case "int":
    case "bigint":
      return { type: { name: "integer" }, ordering: "integer" }
    case "decimal":
    case "numeric":
      return { type: decimal, select: asText(), ordering: "decimal" }
    case "money":
    case "smallmoney":
      return { type: decimal, select: asText(STYLE.money), ordering: "decimal" }
    case "real":
      return { type: { name: "float" }, read: shortestFloat32, ordering: "float32" }
    case "float":
      return { type: { name: "float" }, ordering: "decimal" }
    case "date":
      return { ...timeColumn(name, "local"), type: { name: "date" }, select: asText(STYLE.date), ordering: "date" }
    case "time":
      return { type: string, select: asText(STYLE.time) }
    case "smalldatetime":
      return timeColumn(name, "local", legacyTime("1900"))
    case "datetime":
      return timeColumn(name, "local", legacyTime("1753"))
    case "datetime2":
      return timeColumn(name, "local")
    case "datetimeoffset":
      return timeColumn(name, "instant")
    case "timestamp":
    case "rowversion":
    case "binary":
    case "varbinary": {
      const from = (column: string, value: string) => atOrAfter(column, `0x${value.slice(2)}`)
      // A rowversion that has passed through a UNION or a copy is binary(8).
      return /^(timestamp|rowversion|\w+\(8\))$/.test(field.system_type_name!)
        ? { type: string, ordering: "binary", from, ceiling: name.includes("binary") ? undefined : ceiling }
        : { type: string }
    }
    case "image":
    case "nvarchar":
    case "uniqueidentifier":
      return { type: string }
    case "char":
    case "nchar":
      return { type: string, select: asUnicode, isPadded: true }
    case "sql_variant":
      return { type: string, needsCast: true }
    default:
      return { type: name === "json" ? { name } : string, select: asUnicode }
  }
}

/** `ceiling` is the lowest rowversion that may not be committed yet, where that is known. */
export const mssqlColumnType = (field: MssqlField, ceiling: string | undefined): ColumnType => {
  const typeName = field.system_type_name ?? "CLR"
  return { typeName, ...handlingOf(typeName.split("(")[0]!, field, ceiling) }
}
