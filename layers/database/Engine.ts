import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import pg from "pg"

/** All that differs between a server and the embedded database. */
export interface Engine {
  readonly pool: pg.Pool
  readonly tryLock: (name: string) => Effect.Effect<boolean, SqlError, Scope>
}

// Scribe's own ids and counts fit a number. Users' values never come this way: they are read as text.
const types = new pg.TypeOverrides()
types.setTypeParser(pg.types.builtins.INT8, Number)

export const openPool = (config: pg.PoolConfig): Effect.Effect<pg.Pool, never, Scope> =>
  Effect.acquireRelease(
    Effect.sync(() =>
      // A connection that dies while idle is dropped by the pool. Whoever uses one hears of its death through the query.
      new pg.Pool({ application_name: "lorebase-scribe", types, ...config })
        .on("error", () => undefined)
        .on("connect", (client) => client.on("error", () => undefined))
    ),
    (pool) => Effect.promise(() => pool.end()).pipe(Effect.interruptible, Effect.timeoutOption("2 seconds"))
  )
