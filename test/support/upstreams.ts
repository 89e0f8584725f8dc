/** Reading a database through the real reader. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { ReaderLive } from "../../programs/layers.js"
import { SourceReader } from "../../services/SourceReader.js"
import { formatType } from "../../src/values/types.js"
import { newFolder } from "./databases.js"
import { newProxy } from "./proxy.js"
import { orThrow, settingsIn } from "./store.js"

export const REFERENCE = "secret://file/url"
const ALLOWED = "LOREBASE__SCRIBE__SOURCES__ALLOWED_CONNECTIONS"

export const collect = (input, skip) =>
  Effect.map(Stream.runCollect(input.rows(skip)), (batches) => [...batches].flatMap(({ rows }) => rows))

const everything = (input) =>
  Effect.map(collect(input), (rows) => ({
    ...input,
    types: Object.fromEntries([...input.types].map(([name, type]) => [name, formatType(type)])),
    rows: rows.map(({ cells }) => Object.fromEntries([...input.positions].map(([name, at]) => [name, cells[at]])))
  }))

/** Opens a Source of the database's `table` or `query` type, and runs `use` on it. `settings` are of its section. */
export const readUpstream = (url, source, { settings = {}, signal, use = everything, ...request } = {}) => {
  const section = new URL(url).protocol.slice(0, -1)
  const folder = newFolder()
  writeFileSync(join(folder, "url"), url)
  const environment = Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [
      `LOREBASE__SCRIBE__SOURCES__${section}__${key}`.toUpperCase(),
      String(value)
    ])
  )
  const type = `${section}_${source.query === undefined ? "table" : "query"}`
  return SourceReader.pipe(
    Effect.flatMap(({ open }) => open({ source: { type, connection: REFERENCE, ...source }, ...request })),
    Effect.flatMap(use),
    Effect.scoped,
    Effect.provide(Layer.provide(ReaderLive, settingsIn(folder, { [ALLOWED]: REFERENCE, ...environment }))),
    Effect.either,
    (effect) => Effect.runPromise(effect, { signal }),
    orThrow
  )
}

/** The error that a read ends with, as `Tag: message`. */
export const failureOf = (...read) =>
  readUpstream(...read).then(
    () => "no failure",
    ({ _tag, message }) => `${_tag}: ${message}`
  )

export const numberSince = (value) => ({ type: "number", value })

/** For a Source whose zone is two hours ahead of UTC. */
export const NOON = { type: "timestamp", value: "2024-06-01T10:00:00.000002Z", local: "2024-06-01T12:00:00.000002" }

/** What `conforms` wants, for the table `items` at a URL. */
export const offerTable = async (url) => {
  const proxy = await newProxy(url)
  return {
    source: {
      type: `${new URL(url).protocol.slice(0, -1)}_table`,
      connection: "secret://env/UPSTREAM",
      table: "items"
    },
    environment: { UPSTREAM: proxy.url, [ALLOWED]: "secret://env/UPSTREAM" },
    cut: () => proxy.breakAfter(600_000)
  }
}
