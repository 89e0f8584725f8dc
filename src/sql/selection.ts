/** Which columns and rows of a relation a read fetches. */
import { placeColumns } from "../csv/columns.js"
import type { Upstream } from "../schema/sourceDefinition.js"
import type { Since } from "../sync/watermarks.js"
import { quoted } from "../text/phrases.js"
import { atOrAfter, type Column, type Dialect, type Ordering } from "./Dialect.js"
import { SqlFault } from "./SqlFault.js"

export interface Wanted {
  readonly source: Upstream
  readonly columns?: ReadonlyArray<string>
  readonly since?: Since | undefined
}

export interface Selection {
  /** In the order of a row's cells. */
  readonly fetched: ReadonlyArray<Column>
  readonly positions: ReadonlyMap<string, number>
  readonly list: string
  readonly condition: string | undefined
  readonly watermarkCeiling: string | undefined
  /** Turns the texts of a row into its cells, in place. */
  readonly finish: (texts: Array<string>) => Array<string>
}

// The value is written into the statement, since COPY takes no parameters. These leave no room for a quote.
const SPELLINGS = { number: /^-?\d+(\.\d+)?$/, binary: /^\\x([\da-f]{2})*$/i, timestamp: /^[-\dT:.]+Z?$/ }

/** The watermark as the column would hold it. Where that is less exact, it lets in more rows and never fewer. */
const valueFor = (ordering: Ordering, since: Since): string | undefined => {
  if (since.type === "timestamp") {
    const forms = { instant: since.value, local: since.local, date: since.local.slice(0, 10) }
    return (forms as Partial<Record<Ordering, string>>)[ordering]
  }
  if (since.type === "binary") return ordering === "binary" ? since.value : undefined
  if (ordering === "integer") return since.value.split(".")[0]
  return ordering === "decimal" || ordering === "float32" ? since.value : undefined
}

const conditionOn = (column: Column, since: Since | undefined, { quote }: Dialect): string | undefined | SqlFault => {
  const { from = atOrAfter, name, ordering, typeName } = column
  if (ordering === undefined) {
    return new SqlFault(
      `The watermark_column ${quoted(name)} is of type ${typeName}, which does not sort as a number or a time does. Cast it to one of those in a query, or name another column.`
    )
  }
  if (since === undefined) return undefined
  const value = valueFor(ordering, since)
  if (value === undefined || !SPELLINGS[since.type].test(value)) {
    return new SqlFault(
      `The saved watermark does not fit ${quoted(name)}, which is now of type ${typeName}. Run sync --full.`
    )
  }
  // A single-precision 0.7 is less than the decimal 0.7.
  return from(quote(name), ordering === "float32" ? Math.fround(Number(value)).toExponential() : value)
}

const unpadded = (text: string): string => {
  let end = text.length
  while (text[end - 1] === " ") end--
  return text.slice(0, end)
}

export const selectionOf = (columns: ReadonlyArray<Column>, wanted: Wanted, dialect: Dialect): Selection | SqlFault => {
  const { exact_text, query, watermark_column } = wanted.source
  const all = columns.map(({ name }) => name)
  const holder = query === undefined ? "table" : "query"
  const find = (some: ReadonlyArray<string>): Array<Column> | SqlFault => {
    const places = placeColumns(all, some, holder, false, holder)
    return typeof places === "string" ? new SqlFault(places) : places.map((place) => columns[place]!)
  }
  const names = wanted.columns ?? all
  const found = find(names)
  if (found instanceof SqlFault) return found
  const uncast = found.find(({ needsCast }) => needsCast)
  if (uncast !== undefined) {
    return new SqlFault(`${quoted(uncast.name)} is of type ${uncast.typeName}. Cast it to one type in a query.`)
  }
  const watermark = find(watermark_column === undefined ? [] : [watermark_column])
  if (watermark instanceof SqlFault) return watermark
  const condition = watermark[0] && conditionOn(watermark[0], wanted.since, dialect)
  if (condition instanceof SqlFault) return condition

  const fetched = [...new Set(found)]
  const readers = fetched.flatMap((column, index) => {
    const read = column.isPadded && !exact_text ? unpadded : column.read
    return read === undefined ? [] : [{ index, read }]
  })
  return {
    fetched,
    positions: new Map(names.map((name, index) => [name, fetched.indexOf(found[index]!)])),
    list: fetched.map(({ name, select }) => select?.(dialect.quote(name)) ?? dialect.quote(name)).join(", "),
    condition,
    watermarkCeiling: watermark[0]?.ceiling,
    finish: (texts) => {
      for (const { index, read } of readers) if (texts[index] !== "") texts[index] = read(texts[index]!)
      return texts
    }
  }
}
