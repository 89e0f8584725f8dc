/** What `init` can tell about a Source from where it is. */
import type { Upstream } from "../schema/sourceDefinition.js"
import { FILE_SECTIONS, type FileType, type SourceType } from "../schema/sourceTypes.js"

export type Origin = Pick<Upstream, "type" | "path" | "connection" | "table">

const EXTENSIONS: Readonly<Record<string, FileType>> = {
  json: "json",
  jsonl: "jsonl",
  ndjson: "jsonl",
  parquet: "parquet",
  xlsx: "xlsx",
  xlsm: "xlsx"
}

const SCHEMES: Readonly<Record<string, SourceType>> = {
  postgres: "postgres_table",
  postgresql: "postgres_table",
  mysql: "mysql_table",
  mariadb: "mysql_table",
  mssql: "mssql_table"
}

const lookUp = <A>(table: Readonly<Record<string, A>>, key = ""): A | undefined =>
  Object.hasOwn(table, key.toLowerCase()) ? table[key.toLowerCase()] : undefined

export const isUrl = (location: string): boolean => /^\w+:\/\//.test(location)

export const typeAt = (location: string): SourceType =>
  lookUp(SCHEMES, /^(\w+):\/\//.exec(location)?.[1]) ??
  lookUp(EXTENSIONS, /\.(\w+?)(\.gz)?$/i.exec(isUrl(location) ? location.replace(/[?#].*/, "") : location)?.[1]) ??
  "csv"

/** An entry that a list under `scribe.sources` needs before the Source may be read. */
export interface Allowance {
  readonly list: ReadonlyArray<string>
  readonly entry: string
}

export const rootAllowance = (type: FileType, root: string): Allowance => ({
  list: [FILE_SECTIONS[type], "allowed_roots"],
  entry: root
})
