/** From a Source's `table` or `query`, and its `scope_filter`, to the SELECT that reads it. */
import type { Upstream } from "../schema/sourceDefinition.js"
import { quoted } from "../text/phrases.js"
import type { Dialect } from "./Dialect.js"
import { SqlFault } from "./SqlFault.js"
import { textOf, tokensOf } from "./tokens.js"

export interface Table {
  readonly parts: ReadonlyArray<string>
  /** Quoted. */
  readonly sql: string
}

export interface Relation {
  /** For locators. */
  readonly name: string
  readonly table: Table | undefined
  readonly select: (list: string, condition?: string) => string
}

const PART = /[\p{L}\p{M}\p{N}_$]+|"(?:[^"\0]|"")+"|`(?:[^`\0]|``)+`|\[(?:[^\]\0]|\]\])+\]/gu

const unquoted = (part: string): string => {
  const closing = part.at(-1)!
  return '"`]'.includes(closing) ? part.slice(1, -1).replaceAll(closing + closing, closing) : part
}

const tableOf = (name: string, { mostNameParts, quote }: Dialect): Table | SqlFault => {
  const written = name.match(PART) ?? []
  if (written.length === 0 || written.length > mostNameParts || written.join(".") !== name) {
    return new SqlFault(
      `${quoted(name)} is not the name of a table. Set table to a name such as orders, sales.orders or sales."Order lines".`
    )
  }
  const parts = written.map(unquoted)
  return { parts, sql: parts.map(quote).join(".") }
}

export const relationOf = (source: Upstream, sourceName: string | undefined, dialect: Dialect): Relation | SqlFault => {
  const { query, scope_filter } = source
  const filter = scope_filter === undefined ? [] : tokensOf(scope_filter, dialect.lexicon, "scope_filter")
  if (filter instanceof SqlFault) return filter
  const selecting = (from: string, prefix = "") => {
    const scope = textOf(scope_filter ?? "", filter)
    return (list: string, condition?: string): string => {
      const where = [scope, condition].filter(Boolean).map((part) => `(${part})`)
      return `${prefix}SELECT ${list} FROM ${from}${where.length > 0 ? ` WHERE ${where.join(" AND ")}` : ""}`
    }
  }
  if (query === undefined) {
    const table = tableOf(source.table ?? dialect.quote(sourceName?.split(".").at(-1) ?? ""), dialect)
    return table instanceof SqlFault ? table : { name: table.parts.join("."), table, select: selecting(table.sql) }
  }
  const tokens = tokensOf(query, dialect.lexicon, "query")
  if (tokens instanceof SqlFault) return tokens
  const { body, prefix } = dialect.derive?.(query, tokens) ?? { prefix: "", body: textOf(query, tokens) }
  return { name: "query", table: undefined, select: selecting(`(${body}) AS lorebase_source`, prefix) }
}
