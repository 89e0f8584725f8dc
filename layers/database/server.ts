import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schedule from "effect/Schedule"
import type { Scope } from "effect/Scope"
import type pg from "pg"
import { DatabaseUnavailable, type Lock, sqlStateOf } from "../../services/Database.js"
import type { SettingValues } from "../../src/settings/definition.js"
import { messageOf } from "../../src/text/phrases.js"
import { attempt, type Engine, openSession } from "./Engine.js"

/** The server is starting, recovering, or out of connections. */
const PASSING: ReadonlyArray<unknown> = ["57P03", "53300"]

const advisoryLock = (config: pg.ClientConfig, name: string): Effect.Effect<Lock | undefined, SqlError, Scope> =>
  Effect.gen(function* () {
    const { client, lost } = yield* openSession(config)
    const call = (lockFunction: string) =>
      attempt(() =>
        client.query<{ done: boolean }>(`SELECT ${lockFunction}(hashtextextended($1, 0)) AS done`, [`lorebase ${name}`])
      )
    // Closing the connection frees the lock too, but a moment later, and the next run may be quicker than that.
    return yield* Effect.acquireRelease(
      Effect.map(call("pg_try_advisory_lock"), ({ rows }) => (rows[0]!.done ? { lost } : undefined)),
      (lock) =>
        lock === undefined
          ? Effect.void
          : call("pg_advisory_unlock").pipe(Effect.interruptible, Effect.timeout("2 seconds"), Effect.ignore)
    )
  })

const applicationName = (process: string): string => `lorebase-scribe ${process}`

export const serverEngine = (dsn: Redacted.Redacted, settings: SettingValues["database"], process: string): Engine => {
  const configFor = (secret: Redacted.Redacted): pg.PoolConfig => {
    const url = Redacted.value(secret)
    return {
      // Last in the URL, so that it wins: `disconnect` finds a process's sessions by it.
      connectionString: `${url}${url.includes("?") ? "&" : "?"}application_name=${encodeURIComponent(applicationName(process))}`,
      connectionTimeoutMillis: settings.connect_timeout_s * 1000,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000
    }
  }
  const config = configFor(dsn)
  return {
    config,
    maintenanceConfig: configFor(settings.maintenance_dsn ?? dsn),
    tryLock: (name) => advisoryLock(config, name),
    disconnect: (other) =>
      Effect.flatMap(openSession(config), ({ client }) =>
        attempt(() =>
          client.query(
            `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
             WHERE datname = current_database() AND application_name = $1
               AND (pg_has_role(usesysid, 'USAGE') OR pg_has_role('pg_signal_backend', 'USAGE')
                 AND NOT (SELECT rolsuper FROM pg_roles WHERE oid = usesysid))`,
            [applicationName(other)]
          )
        )
      ).pipe(Effect.scoped, Effect.asVoid)
  }
}

export const awaitServer = (pool: pg.Pool, timeoutSeconds: number): Effect.Effect<void, DatabaseUnavailable> =>
  attempt(async () => (await pool.connect()).release()).pipe(
    Effect.retry({
      while: (error) => PASSING.includes(sqlStateOf(error)),
      schedule: Schedule.upTo(Schedule.spaced("250 millis"), timeoutSeconds * 1000)
    }),
    Effect.mapError(
      ({ cause }) =>
        new DatabaseUnavailable({
          message: `Cannot connect to the server in database.dsn: ${messageOf(cause)}. Check the setting, and that the server is up.`
        })
    )
  )

/** Another of Scribe's databases has tables of the same names. Only in ours can this process's other sessions be seen. */
export const requireSameDatabase = (maintenance: SqlClient): Effect.Effect<void, DatabaseUnavailable | SqlError> =>
  Effect.flatMap(
    maintenance`
      SELECT FROM pg_stat_activity
      WHERE datname = current_database() AND application_name = current_setting('application_name') AND pid <> pg_backend_pid()`,
    (sessions) =>
      sessions.length > 0
        ? Effect.void
        : new DatabaseUnavailable({
            message:
              "database.maintenance_dsn names another database than database.dsn. Change only its user and password."
          })
  )
