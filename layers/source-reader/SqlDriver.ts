import type { Socket } from "node:net"
import type { UpstreamDatabaseSettings } from "../../src/settings/databases.js"
import type { Address, UrlRules } from "../../src/sql/address.js"
import type { Column, Dialect } from "../../src/sql/Dialect.js"
import type { Diagnosis } from "../../src/sql/failures.js"
import type { Relation, Table } from "../../src/sql/relation.js"
import type { Selection } from "../../src/sql/selection.js"
import type { RowBatch, Skip } from "../../src/sync/rows.js"

export interface Target extends Address {
  readonly settings: UpstreamDatabaseSettings
  /** The contents of the files that the URL names. */
  readonly pem: { readonly ca?: string; readonly cert?: string; readonly key?: string }
}

/** What a driver is lent, so that none of them has to be trusted to close, or to wake whoever waits for it. */
export interface Wires {
  /** Not yet connected. It is destroyed with the session. */
  readonly newSocket: () => Socket
  readonly onLost: (error: unknown) => void
}

/** One connection, which only reads, and sees one state of the database. */
export interface Connection {
  /** Reads no row. */
  readonly describe: (relation: Relation) => Promise<ReadonlyArray<Column>>
  readonly primaryKey: (table: Table) => Promise<ReadonlyArray<string>>
  /** The server is held up while nobody asks for the next batch. */
  readonly rows: (statement: string, finish: Selection["finish"], skip: Skip | undefined) => AsyncIterator<RowBatch>
  /** Takes leave of the server. A statement that is still running is stopped there. */
  readonly close: (isBusy: boolean) => Promise<unknown>
}

/** All that differs between the databases. */
export interface SqlDriver {
  readonly section: "postgres" | "mysql" | "mssql"
  readonly dialect: Dialect
  readonly url: UrlRules
  readonly connect: (target: Target, wires: Wires) => Promise<Connection>
  readonly diagnose: (error: unknown) => Diagnosis
}

export const APPLICATION_NAME = "lorebase-scribe source"
