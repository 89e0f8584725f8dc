import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { ReaderLive } from "../../programs/layers.js"
import { SourceReader } from "../../services/SourceReader.js"
import { newFolder } from "./databases.js"
import { orThrow, settingsIn } from "./store.js"

export const folderWith = (content) => {
  const folder = newFolder()
  writeFileSync(join(folder, "items.csv"), content)
  return folder
}

/** Runs an Effect on the real reader, and rejects with its typed error. */
export const withReader = (folder, environment) => (effect) =>
  effect.pipe(
    Effect.scoped,
    Effect.provide(Layer.provide(ReaderLive, settingsIn(folder, environment))),
    Effect.either,
    Effect.runPromise,
    orThrow
  )

export const CSV = { type: "csv", path: "items.csv", exact_text: false }

/** What the real reader makes of items.csv in the folder. `meanwhile` runs after each batch. */
export const readFolder = (folder, { environment, meanwhile = () => undefined, source, ...request } = {}) =>
  Effect.gen(function* () {
    const input = yield* (yield* SourceReader).open({ source: { ...CSV, ...source }, ...request })
    const batches = [...(yield* Stream.runCollect(Stream.tap(input.rows(), () => Effect.sync(meanwhile))))]
    const named = ({ cells }) =>
      Object.fromEntries([...input.positions].map(([column, position]) => [column, cells[position]]))
    return {
      name: input.name,
      types: input.types,
      columns: input.columns,
      rows: batches.flatMap(({ rows }) => rows.map(named)),
      errors: batches.flatMap(({ errors }) => errors)
    }
  }).pipe(withReader(folder, environment))

export const read = (content, options) => readFolder(folderWith(content), options)
