import * as Schema from "effect/Schema"
import { seconds, wholeNumber, withDefault } from "../yaml/scalars.js"

/** Of `scribe.sources.postgres`, `.mysql` and `.mssql`. */
export const UpstreamDatabaseSettings = Schema.Struct({
  statement_timeout_ms: withDefault(wholeNumber(1, 2_000_000_000), 3_600_000),
  connect_timeout_s: withDefault(seconds(), 10),
  fetch_rows: withDefault(wholeNumber(1), 5000)
})
export type UpstreamDatabaseSettings = typeof UpstreamDatabaseSettings.Type
