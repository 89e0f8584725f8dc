import type { SqlClient } from "@effect/sql/SqlClient"
import type { Snapshot } from "../../services/CommitPipeline.js"
import type { Database } from "../../services/Database.js"
import type { Revisions } from "../../services/Revisions.js"
import type { KindTables } from "../../src/store/tables.js"

export interface Store {
  readonly sql: SqlClient
  readonly database: typeof Database.Service
  readonly revisions: typeof Revisions.Service
}

/**
 * One run's pending Revision, and what is needed to work on it.
 * In this folder's SQL, `s` is a staged row of that Revision and `c` is a row that is current on `main`.
 */
export interface Draft extends Snapshot, Store, KindTables {
  readonly rev: number
}

/** The condition that pairs each staged row with the row that it would replace. */
export const replaces = ({ isCurrent, rev }: Draft): string => `s.rev = ${rev} AND c.key = s.key AND ${isCurrent("c")}`

/** The condition for the rows last written. A Kind has one Source, which takes over the rows of any before it. */
export const isLastWritten = ({ isCurrent }: Draft): string => isCurrent("c")

/** The rows `(digest, place)` of a parameter that holds digests end to end. */
export const unpackDigests = (parameter: string): string =>
  `(SELECT substring(${parameter}::bytea FROM place * 16 - 15 FOR 16) AS digest, place
    FROM generate_series(1, length(${parameter}::bytea) / 16) place)`
