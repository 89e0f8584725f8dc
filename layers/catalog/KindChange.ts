import type { SqlClient } from "@effect/sql/SqlClient"
import type { Database } from "../../services/Database.js"
import type { Domain, Kind } from "../../src/schema/model.js"
import type { KindTables } from "../../src/store/tables.js"

/** One Kind on its way from one schema to the next, inside the transaction that applies it. */
export interface KindChange extends KindTables {
  readonly sql: SqlClient
  readonly database: typeof Database.Service
  readonly previous: Domain
  readonly next: Domain
  readonly earlier: Kind
  readonly kind: Kind
}
