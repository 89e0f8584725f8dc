/** The types of Source, and the keys that only some of them take. */

const FILE = ["path"] as const
const TABLE = ["table", "scope_filter"] as const
const QUERY = ["query", "scope_filter"] as const

export const SOURCE_TYPES = {
  csv: [...FILE, "encoding", "delimiter", "decimal_separator", "totals_rows"],
  xlsx: [...FILE, "sheet", "header_row", "totals_rows"],
  json: [...FILE, "encoding", "records_path", "flatten_separator"],
  jsonl: [...FILE, "encoding", "flatten_separator"],
  parquet: [...FILE, "flatten_separator"],
  http_json: ["records_path", "flatten_separator", "http"],
  postgres_table: TABLE,
  postgres_query: QUERY,
  mysql_table: TABLE,
  mysql_query: QUERY,
  mssql_table: TABLE,
  mssql_query: QUERY
} as const
export type SourceType = keyof typeof SOURCE_TYPES

export const takesKey = (type: SourceType, key: string): boolean =>
  (SOURCE_TYPES[type] as ReadonlyArray<string>).includes(key)

export const isFileType = (type: SourceType): boolean => takesKey(type, "path")

export const isSqlType = (type: SourceType): boolean => takesKey(type, "scope_filter")

/** The section of `scribe.sources` whose `allowed_roots` and `max_bytes` apply to a type of file. */
export const FILE_SECTIONS = {
  csv: "csv",
  xlsx: "csv",
  json: "json_files",
  jsonl: "json_files",
  parquet: "parquet"
} as const
export type FileType = keyof typeof FILE_SECTIONS
