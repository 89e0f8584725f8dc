import { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { hasProperty } from "effect/Predicate"
import * as Redacted from "effect/Redacted"
import * as Schedule from "effect/Schedule"
import type { Scope } from "effect/Scope"
import type pg from "pg"
import { DatabaseUnavailable } from "../../services/Database.js"
import { messageOf } from "../../src/text/phrases.js"
import { type Engine, openPool } from "./Engine.js"

/** The server is starting, recovering, or out of connections. */
const isPassing = (cause: unknown): boolean =>
  hasProperty(cause, "code") && (cause.code === "57P03" || cause.code === "53300")

const attempt = <A>(run: () => Promise<A>): Effect.Effect<A, SqlError> =>
  Effect.tryPromise({ try: run, catch: (cause) => new SqlError({ cause }) })

const advisoryLock = (pool: pg.Pool, name: string): Effect.Effect<boolean, SqlError, Scope> =>
  Effect.gen(function* () {
    const call = (client: pg.PoolClient, lockFunction: string) =>
      attempt(() =>
        client.query<{ done: boolean }>(`SELECT ${lockFunction}(hashtextextended($1, 0)) AS done`, [`lorebase ${name}`])
      )
    const client = yield* Effect.acquireRelease(
      attempt(() => pool.connect()),
      (client) => Effect.sync(() => client.release(true))
    )
    // Closing the connection frees the lock too, but a moment later, and the next run may be quicker than that.
    return yield* Effect.acquireRelease(
      Effect.map(call(client, "pg_try_advisory_lock"), ({ rows }) => rows[0]!.done),
      (isHeld) => (isHeld ? Effect.ignore(call(client, "pg_advisory_unlock")) : Effect.void)
    )
  })

export const connectToServer = (
  dsn: Redacted.Redacted,
  timeoutSeconds: number
): Effect.Effect<Engine, DatabaseUnavailable, Scope> =>
  Effect.gen(function* () {
    const pool = yield* openPool({
      connectionString: Redacted.value(dsn),
      connectionTimeoutMillis: timeoutSeconds * 1000,
      keepAlive: true
    })
    yield* attempt(async () => (await pool.connect()).release()).pipe(
      Effect.retry({
        while: ({ cause }) => isPassing(cause),
        schedule: Schedule.upTo(Schedule.spaced("250 millis"), timeoutSeconds * 1000)
      }),
      Effect.mapError(
        ({ cause }) =>
          new DatabaseUnavailable({
            message: `Cannot connect to the server in database.dsn: ${messageOf(cause)}. Check the setting, and that the server is up.`
          })
      )
    )
    return { pool, tryLock: (name) => advisoryLock(pool, name) }
  })
