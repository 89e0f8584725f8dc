import { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as Stream from "effect/Stream"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { afterAll, beforeAll } from "vitest"
import { CommitPipelineLive } from "../../layers/commit-pipeline/CommitPipelineLive.js"
import { MapperLive } from "../../layers/mapper/MapperLive.js"
import { SettingsLive } from "../../layers/settings/SettingsLive.js"
import { SynchronizerLive } from "../../layers/synchronizer/SynchronizerLive.js"
import { preparedDatabase, ReaderLive, StoreLive } from "../../programs/layers.js"
import { Catalog } from "../../services/Catalog.js"
import { Records } from "../../services/Records.js"
import { Synchronizer } from "../../services/Synchronizer.js"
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
      Layer.provide(preparedDatabase(false), settingsIn(newFolder(), store.database.environment))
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
    const syncing = ({ reader = ReaderLive, mapper = MapperLive, pipeline = CommitPipelineLive, ...request } = {}) =>
      Effect.flatMap(Synchronizer, ({ sync }) =>
        sync({ domain, source: "feed", requestedBy: "tester", ...request })
      ).pipe(
        Effect.catchTag("RunFailed", ({ report }) => Effect.succeed(report)),
        Effect.provide(Layer.provide(SynchronizerLive, Layer.mergeAll(reader, mapper, pipeline)))
      )
    const reading = (method) => (key, query) =>
      run(Effect.flatMap(Records, (records) => records[method]({ domain, kind: "Item", key, ...query })))
    const write = (content) => writeFileSync(join(folder, "items.csv"), content)
    const created = {
      domain,
      folder,
      run,
      write,
      syncing,
      applyText,
      apply: (next, changes = {}) => applyText(itemSchema(domain, next, { ...options, ...changes }), changes),
      sync: (content, request) => (content !== undefined && write(content), run(syncing(request))),
      rows: (query) =>
        run(
          Effect.flatMap(Records, ({ list }) =>
            list({ domain, kind: "Item", ...query }, (_, batches) => Stream.runCollect(batches))
          )
        ).then((batches) => [...batches].flat()),
      get: reading("get"),
      history: reading("history"),
      blame: reading("blame"),
      /** Every row of the Kind's live table, visible or not. */
      storedRows: async () => {
        const [{ id }] = await sql("SELECT id FROM lorebase.domains WHERE name = $1", [domain])
        return (await sql(`SELECT count(*) FROM lorebase.live_${id}_1`))[0].count
      }
    }
    await created.apply(attributes)
    return created
  }

  return store
}
