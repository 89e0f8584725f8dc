import { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as Stream from "effect/Stream"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { afterAll, beforeAll } from "vitest"
import { MapperLive } from "../../layers/mapper/MapperLive.js"
import { SettingsLive } from "../../layers/settings/SettingsLive.js"
import { SynchronizerLive } from "../../layers/synchronizer/SynchronizerLive.js"
import { BackgroundLive, preparedDatabase, ReaderLive, StoreLive } from "../../programs/layers.js"
import { Catalog } from "../../services/Catalog.js"
import { Corrections } from "../../services/Corrections.js"
import { JobQueue } from "../../services/JobQueue.js"
import { Records } from "../../services/Records.js"
import { Reviews } from "../../services/Reviews.js"
import { Synchronizer } from "../../services/Synchronizer.js"
import { Worker } from "../../services/Worker.js"
import { checkSchema } from "../../src/schema/check.js"
import { newDatabase, newFolder } from "./databases.js"
import { itemSchema } from "./schemas.js"

export const settingsIn = (workingFolder, environment = {}) =>
  SettingsLive({ workingFolder, environment: { LOREBASE__SCRIBE__SOURCES__CSV__ALLOWED_ROOTS: ".", ...environment } })

/** Rejects with the typed error itself. */
export const orThrow = async (outcome) => Either.getOrThrowWith(await outcome, (error) => error)

/** One real database for a test file, and a Domain of its own for each project. */
export const useStore = (engine) => {
  const store = { project, sql }
  let runtime
  let domains = 0
  beforeAll(async () => {
    store.database = await newDatabase(engine)
    runtime = ManagedRuntime.make(
      Layer.provide(preparedDatabase("use"), settingsIn(newFolder(), store.database.environment))
    )
    await runtime.runtime()
  })
  afterAll(async () => {
    await runtime?.dispose()
    await store.database?.drop()
  })

  function sql(statement, parameters) {
    const query = Effect.flatMap(SqlClient, (client) => client.unsafe(statement, parameters))
    return orThrow(runtime.runPromise(Effect.either(Effect.mapError(query, ({ cause }) => cause))))
  }

  async function project(attributes, { environment, ...options } = {}) {
    const [domain, folder] = [`d${++domains}`, newFolder()]
    const services = Layer.provideMerge(StoreLive, settingsIn(folder, environment))
    const run = (effect) => orThrow(runtime.runPromise(Effect.either(Effect.provide(effect, services))))
    const applyText = (text, flags = {}) =>
      run(
        Effect.flatMap(Effect.all([Catalog, checkSchema("schema.yaml", text)]), ([catalog, schema]) =>
          catalog.apply(schema, { actor: "tester", dryRun: false, allowDataLoss: false, ...flags })
        )
      )
    const syncing = ({ reader = ReaderLive, mapper = MapperLive, pipeline = Layer.empty, ...request } = {}) =>
      Effect.flatMap(Synchronizer, ({ sync }) =>
        sync({ domain, source: "feed", requestedBy: "tester", ...request })
      ).pipe(
        Effect.catchTag("RunFailed", ({ report }) => Effect.succeed(report)),
        Effect.provide(Layer.provide(SynchronizerLive, Layer.mergeAll(reader, mapper, pipeline)))
      )
    const reading = (method) => (key, query) =>
      run(Effect.flatMap(Records, (records) => records[method]({ domain, kind: "Item", key, ...query })))
    const write = (content, source = "feed") =>
      writeFileSync(join(folder, source === "rival" ? "rival.csv" : "items.csv"), content)
    const call = (tag, method, subject, ...rest) =>
      run(
        Effect.flatMap(tag, (service) =>
          service[method]({ domain, kind: "Item", actor: "editor", ...subject }, ...rest)
        )
      )
    const created = {
      domain,
      folder,
      run,
      write,
      syncing,
      /** Runs the jobs that are due, those of the file's other projects too. */
      work: (limit) =>
        run(
          Effect.flatMap(Worker, ({ runDue }) => runDue(limit)).pipe(
            Effect.provide(BackgroundLive),
            Logger.withMinimumLogLevel(LogLevel.None)
          )
        ),
      jobs: (type) => run(Effect.flatMap(JobQueue, ({ list }) => list({ domain, type, limit: 1000 }))),
      enqueue: (type, payload = {}) =>
        run(Effect.flatMap(JobQueue, ({ enqueue }) => enqueue({ type, domain, payload }))),
      applyText,
      apply: (next, changes = {}) => applyText(itemSchema(domain, next, { ...options, ...changes }), changes),
      sync: (content, request) => (content !== undefined && write(content, request?.source), run(syncing(request))),
      rows: (query) =>
        run(
          Effect.flatMap(Records, ({ list }) =>
            list({ domain, kind: "Item", ...query }, (_, batches) => Stream.runCollect(batches))
          )
        ).then((batches) => [...batches].flat()),
      set: (key, values, more) => call(Corrections, "set", { key, ...more }, Object.entries(values)),
      remove: (key, more) => call(Corrections, "delete", { key, ...more }),
      reset: (key, ...names) => call(Corrections, "reset", { key }, names),
      revert: (runId, more) => call(Corrections, "revert", more, runId),
      show: (proposal, page = { offset: 0, limit: 100 }) => call(Reviews, "show", { proposal }, page),
      resolve: (proposal, conflict, choice) =>
        call(Reviews, "resolve", { proposal, actor: "resolver" }, conflict, choice),
      merge: (proposal, actor = "reviewer") => call(Reviews, "merge", { proposal, actor }),
      close: (proposal) => call(Reviews, "close", { proposal }),
      call,
      get: reading("get"),
      history: reading("history"),
      blame: reading("blame"),
      /** Every row of the Kind's live table, visible or not. */
      storedRows: async (table = "live") => {
        const [{ id }] = await sql("SELECT id FROM lorebase.domains WHERE name = $1", [domain])
        return (await sql(`SELECT count(*) FROM lorebase.${table}_${id}_1`))[0].count
      }
    }
    await created.apply(attributes)
    return created
  }

  return store
}
