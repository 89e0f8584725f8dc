import { SqlError } from "@effect/sql/SqlError"
import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { hasProperty } from "effect/Predicate"
import type { Scope } from "effect/Scope"
import type { Stream } from "effect/Stream"
import { messageOf } from "../src/text/phrases.js"

export class DatabaseUnavailable extends Data.TaggedError("DatabaseUnavailable")<{ readonly message: string }> {}

export class DatabaseMissing extends Data.TaggedError("DatabaseMissing")<{ readonly folder: string }> {
  override get message(): string {
    return `There is no database in ${this.folder}, and database.dsn is not set. Set it, or create one with init or schema apply.`
  }
}

/** Rows in Postgres's own text, so that no driver rounds or shifts a value. */
export interface TextRows {
  readonly columns: ReadonlyArray<{ readonly name: string; readonly typeOid: number }>
  readonly rows: ReadonlyArray<Array<string | null>>
}

export interface Lock {
  /** Fails when the connection that has the lock breaks, which frees it. */
  readonly lost: Effect.Effect<never, SqlError>
}

/** What Scribe needs of Postgres beyond `SqlClient`, alike on a server and on the embedded engine. */
export class Database extends Context.Tag("Database")<
  Database,
  {
    /** Joins the transaction that is open, if one is. A failed commit or a lost connection is a `SqlError`. */
    readonly transaction: <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E | SqlError, R>
    /** A transaction that is rolled back at its end. */
    readonly rehearsal: <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E | SqlError, R>
    /** A read-only transaction in which every statement sees the same data. */
    readonly snapshot: <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E | SqlError, R>
    /** Runs `COPY … FROM STDIN`. Call it in a transaction. */
    readonly copyIn: (statement: string, data: ReadonlyArray<Uint8Array>) => Effect.Effect<void, SqlError>
    /** Exactly one statement, with dates and intervals in ISO 8601 and in UTC. Call it in a transaction. */
    readonly textQuery: (query: string, parameters?: ReadonlyArray<unknown>) => Effect.Effect<TextRows, SqlError>
    /** As `textQuery`, in batches, of which there is at least one. */
    readonly cursor: (query: string, parameters?: ReadonlyArray<unknown>) => Stream<TextRows, SqlError>
    /** Takes a lock until the scope closes or the process dies. Undefined when someone else has it. */
    readonly tryLock: (name: string) => Effect.Effect<Lock | undefined, SqlError, Scope>
    /** One statement, outside any transaction, on connections of its own: no other work can keep it waiting for one. */
    readonly urgentQuery: <Row>(query: string, parameters: Array<unknown>) => Effect.Effect<Array<Row>, SqlError>
    /** Runs until its connection breaks. It calls back once at the start too, for what was sent before. */
    readonly listen: (channel: string, onNotification: () => void) => Effect.Effect<never, SqlError>
    /** One statement, outside any transaction, as `database.maintenance_dsn`. */
    readonly maintain: (statement: string) => Effect.Effect<void, DatabaseUnavailable | SqlError>
    /** Tells this process from all others on the database. */
    readonly process: string
    /** Ends another process's sessions, which rolls back its transactions and frees its locks. */
    readonly disconnect: (process: string) => Effect.Effect<void, SqlError>
  }
>() {}

export const inTransaction = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E | SqlError, R | Database> =>
  Effect.flatMap(Database, ({ transaction }) => transaction(effect))

export const sqlStateOf = ({ cause }: SqlError): unknown => (hasProperty(cause, "code") ? cause.code : undefined)

const MISSING_RIGHT = " Scribe's role needs CREATE on the database, and has to own the schemas that Scribe made."

/** A sentence for a person. Postgres's detail is left out, since it may quote a row. */
export const explainSqlError = (error: SqlError): string =>
  hasProperty(error.cause, "severity")
    ? `Postgres answered: ${messageOf(error.cause)}.${sqlStateOf(error) === "42501" ? MISSING_RIGHT : ""}`
    : `The connection to the database failed: ${messageOf(error.cause)}. Check that it is up, and try again.`

export const explainError = (error: unknown): string =>
  error instanceof SqlError ? explainSqlError(error) : messageOf(error)

/** A sentence for any way in which work can go wrong. */
export const explainFailure = (cause: Cause.Cause<unknown>): string => {
  const error = Cause.squash(cause)
  return Cause.isFailure(cause) || error instanceof SqlError
    ? explainError(error)
    : `Scribe hit an unexpected fault: ${messageOf(error)}. Please report it, with what you were doing.`
}
