import { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import pg from "pg"
import type { Database } from "../../services/Database.js"

/** All that differs between a server and the embedded database. */
export interface Engine extends Pick<typeof Database.Service, "tryLock" | "disconnect"> {
  readonly config: pg.PoolConfig
  /** For statements that need the owner of a table. */
  readonly maintenanceConfig: pg.PoolConfig
}

// Scribe's own ids and counts fit a number. Users' values never come this way: they are read as text.
const types = new pg.TypeOverrides()
types.setTypeParser(pg.types.builtins.INT8, Number)

export const attempt = <A>(run: () => Promise<A>): Effect.Effect<A, SqlError> =>
  Effect.tryPromise({ try: run, catch: (cause) => new SqlError({ cause }) })

const closing = (end: () => Promise<void>) =>
  Effect.promise(end).pipe(Effect.interruptible, Effect.timeoutOption("2 seconds"))

export const openPool = (config: pg.PoolConfig): Effect.Effect<pg.Pool, never, Scope> =>
  Effect.acquireRelease(
    Effect.sync(() =>
      // A connection that dies while idle is dropped by the pool. Whoever uses one hears of its death through the query.
      new pg.Pool({ types, ...config })
        .on("error", () => undefined)
        .on("connect", (client) => client.on("error", () => undefined))
    ),
    (pool) => closing(() => pool.end())
  )

export interface Session {
  readonly client: pg.Client
  readonly lost: Effect.Effect<never, SqlError>
}

/** A connection outside the pool, for what lasts as long as a session does: a lock, or a LISTEN. */
export const openSession = (config: pg.ClientConfig): Effect.Effect<Session, SqlError, Scope> =>
  Effect.gen(function* () {
    const client = yield* Effect.acquireRelease(
      Effect.sync(() => new pg.Client({ types, ...config })),
      (client) => closing(() => client.end())
    )
    const failure = new Promise<unknown>((resolve) => client.on("error", resolve))
    yield* attempt(() => client.connect())
    const lost = Effect.flatMap(
      Effect.promise(() => failure),
      (cause) => new SqlError({ cause })
    )
    return { client, lost }
  })
