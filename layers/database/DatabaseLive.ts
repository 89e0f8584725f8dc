import * as Reactivity from "@effect/experimental/Reactivity"
import * as PgClient from "@effect/sql-pg/PgClient"
import { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { randomBytes } from "node:crypto"
import { resolve } from "node:path"
import pg from "pg"
import { Database, type DatabaseMissing, type DatabaseUnavailable } from "../../services/Database.js"
import { Settings } from "../../services/Settings.js"
import { openEmbedded, type Visit } from "./embedded.js"
import { attempt, type Engine, openPool, openSession } from "./Engine.js"
import { databaseOperations } from "./operations.js"
import { awaitServer, requireSameDatabase, serverEngine } from "./server.js"

/** A sync uses up to three at once. The rest are for the scheduler, and for cancelling a statement. */
const poolSize = (slots: number): number => 4 + 3 * slots

const clientOn = (pool: pg.Pool, isEmbedded: boolean) => {
  // Nothing can cancel a statement there. Without a process id, an interrupted query does not wait in line to try.
  if (isEmbedded) pool.on("connect", (client) => Object.assign(client, { processID: undefined }))
  return Effect.provide(PgClient.fromPool({ acquire: Effect.succeed(pool) }), Reactivity.layer)
}

const listen = ({ config }: Engine, channel: string, onNotification: () => void) =>
  Effect.gen(function* () {
    const { client, lost } = yield* openSession(config)
    client.on("notification", onNotification)
    yield* attempt(() => client.query(`LISTEN ${pg.escapeIdentifier(channel)}`))
    onNotification()
    return yield* lost
  }).pipe(Effect.scoped)

/** The server in `database.dsn`, or else the embedded database, which only some commands may create. */
export const DatabaseLive = (
  visit: Visit
): Layer.Layer<Database | SqlClient, DatabaseMissing | DatabaseUnavailable | SqlError, Settings> =>
  Layer.scopedContext(
    Effect.gen(function* () {
      const { database, folder, scribe, store } = yield* Settings
      const isEmbedded = database.dsn === undefined
      const process = randomBytes(6).toString("hex")
      const engine =
        database.dsn === undefined
          ? yield* openEmbedded(resolve(folder, database.dir), visit, scribe.worker.shutdown_grace_s)
          : serverEngine(database.dsn, database, process)
      const pool = yield* openPool({ ...engine.config, max: poolSize(scribe.worker.concurrency) })
      if (!isEmbedded) yield* awaitServer(pool, database.connect_timeout_s)
      const sql = yield* clientOn(pool, isEmbedded)
      const reserved = yield* openPool({
        ...engine.config,
        max: 2,
        idleTimeoutMillis: 0,
        // A network that drops packets gives no error. On the embedded database a long wait is only another's turn.
        query_timeout: isEmbedded ? undefined : store.jobs.stale_after_seconds * 1000
      })
      return Context.make(SqlClient, sql).pipe(
        Context.add(Database, {
          ...databaseOperations(sql),
          process,
          tryLock: engine.tryLock,
          disconnect: engine.disconnect,
          listen: (channel, onNotification) => listen(engine, channel, onNotification),
          urgentQuery: <Row>(query: string, parameters: Array<unknown>) =>
            Effect.map(
              attempt(() => reserved.query(query, parameters)),
              ({ rows }) => rows as Array<Row>
            ),
          maintain: Effect.fnUntraced(function* (statement: string) {
            const owner = yield* clientOn(yield* openPool(engine.maintenanceConfig), isEmbedded)
            if (database.maintenance_dsn !== undefined && !isEmbedded) yield* requireSameDatabase(owner)
            yield* owner.unsafe(statement)
          }, Effect.scoped)
        })
      )
    })
  )
