import * as Reactivity from "@effect/experimental/Reactivity"
import * as PgClient from "@effect/sql-pg/PgClient"
import { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { resolve } from "node:path"
import { Database, type DatabaseMissing, type DatabaseUnavailable } from "../../services/Database.js"
import { Settings } from "../../services/Settings.js"
import { openEmbedded } from "./embedded.js"
import { databaseOperations } from "./operations.js"
import { connectToServer } from "./server.js"

/** The server in `database.dsn`, or else the embedded database, which only some commands may create. */
export const DatabaseLive = (options: {
  readonly mayCreate: boolean
}): Layer.Layer<Database | SqlClient, DatabaseMissing | DatabaseUnavailable | SqlError, Settings> =>
  Layer.scopedContext(
    Effect.gen(function* () {
      const { database, folder } = yield* Settings
      const { pool, tryLock } = yield* database.dsn === undefined
        ? openEmbedded(resolve(folder, database.dir), options.mayCreate)
        : connectToServer(database.dsn, database.connect_timeout_s)
      const sql = yield* PgClient.fromPool({ acquire: Effect.succeed(pool) })
      return Context.make(SqlClient, sql).pipe(Context.add(Database, { ...databaseOperations(sql), tryLock }))
    })
  ).pipe(Layer.provide(Reactivity.layer))
