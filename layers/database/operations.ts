import { type SqlClient, TransactionConnection } from "@effect/sql/SqlClient"
import { SqlError } from "@effect/sql/SqlError"
import * as Cause from "effect/Cause"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { Readable } from "node:stream"
import { pipeline } from "node:stream/promises"
import type pg from "pg"
import copyStreams from "pg-copy-streams"
import type { Database, TextRows } from "../../services/Database.js"

// JIT compilation costs these statements more than it saves. The isolation level is named because the locks rely on it.
const WRITING = `SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off;
  SET LOCAL work_mem = '64MB'; SET LOCAL maintenance_work_mem = '128MB'`
const READING = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL jit = off"
const TEXT_OUTPUT = `SET LOCAL DateStyle = 'ISO'; SET LOCAL TimeZone = 'UTC';
  SET LOCAL IntervalStyle = 'iso_8601'; SET LOCAL extra_float_digits = 1`

const AS_TEXT = { getTypeParser: () => (text: string) => text }

const FIRST_FETCH_ROWS = 100
const MOST_FETCH_ROWS = 1000
const FETCH_CHARACTERS = 2_000_000

const currentConnection = Effect.serviceOption(TransactionConnection)

/** @effect/sql-pg keeps its `pg` client in a field that its types leave out. */
const withClient = <A>(use: (client: pg.PoolClient) => Promise<A>): Effect.Effect<A, SqlError> =>
  Effect.flatMap(currentConnection, (connection) => {
    if (Option.isNone(connection)) return Effect.dieMessage("This database call needs an open transaction.")
    const client = (connection.value[0] as unknown as { readonly pg: pg.PoolClient }).pg
    return Effect.tryPromise({ try: () => use(client), catch: (cause) => new SqlError({ cause }) })
  })

/** So that wide rows do not fill the memory, and narrow ones do not waste round trips. */
const nextFetchSize = ({ rows }: TextRows): number => {
  const sample = rows.slice(0, FIRST_FETCH_ROWS)
  const characters = sample.flat().reduce((sum, cell) => sum + (cell?.length ?? 0), 1)
  return Math.min(MOST_FETCH_ROWS, Math.ceil((FETCH_CHARACTERS * sample.length) / characters))
}

type Operations = "transaction" | "rehearsal" | "snapshot" | "copyIn" | "textQuery" | "cursor"

export const databaseOperations = (sql: SqlClient): Pick<typeof Database.Service, Operations> => {
  const transactionWith =
    (settings: string) =>
    <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E | SqlError, R> =>
      Effect.flatMap(currentConnection, (connection) =>
        Option.isSome(connection)
          ? effect
          : sql.withTransaction(Effect.zipRight(sql.unsafe(settings), effect)).pipe(
              // The library makes a failed COMMIT or ROLLBACK a defect.
              Effect.catchSomeCause((cause) =>
                Option.map(
                  Chunk.findFirst(Cause.defects(cause), (defect) => defect instanceof SqlError),
                  Effect.fail
                )
              )
            )
      )

  /** Carries the result out through a failure, which is what makes the library roll back. */
  const rolledBack =
    (settings: string) =>
    <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E | SqlError, R> =>
      Effect.flatMap(Effect.either(effect), Effect.fail).pipe(
        transactionWith(settings),
        Effect.flip,
        Effect.flatMap((outcome): Effect.Effect<A, E | SqlError> => outcome)
      )

  const queryAsText = (text: string, values: ReadonlyArray<unknown> = []): Effect.Effect<TextRows, SqlError> =>
    withClient(async (client) => {
      // The extended protocol takes one statement only.
      const query = { text, values: [...values], rowMode: "array" as const, queryMode: "extended", types: AS_TEXT }
      const { fields, rows } = await client.query<Array<string | null>>(query)
      return { columns: fields.map(({ dataTypeID, name }) => ({ name, typeOid: dataTypeID })), rows }
    })
  const textQuery = (query: string, parameters?: ReadonlyArray<unknown>) =>
    Effect.zipRight(sql.unsafe(TEXT_OUTPUT), queryAsText(query, parameters))

  let cursors = 0
  return {
    transaction: transactionWith(WRITING),
    rehearsal: rolledBack(WRITING),
    // Even a read-only transaction lets EXPLAIN ANALYZE CREATE TABLE AS write.
    snapshot: rolledBack(READING),
    // A rollback sent in the middle of a COPY would be taken for data.
    copyIn: (statement, data) =>
      Effect.uninterruptible(
        withClient((client) => pipeline(Readable.from(data), client.query(copyStreams.from(statement))))
      ),
    textQuery,
    cursor: (query, parameters) =>
      Stream.suspend(() => {
        const name = `cursor_${++cursors}`
        const fetch = (size: number) =>
          Effect.flatMap(queryAsText(`FETCH ${size} FROM ${name}`), (batch) =>
            batch.rows.length === size
              ? Effect.succeed([batch, Option.some(nextFetchSize(batch))] as const)
              : Effect.as(sql.unsafe(`CLOSE ${name}`), [batch, Option.none<number>()] as const)
          )
        const declare = textQuery(`DECLARE ${name} NO SCROLL CURSOR FOR ${query}`, parameters)
        return Stream.unwrap(Effect.as(declare, Stream.paginateEffect(FIRST_FETCH_ROWS, fetch)))
      })
  }
}
