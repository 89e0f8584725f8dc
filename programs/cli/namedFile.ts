import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { realpath } from "node:fs/promises"
import { resolve } from "node:path"
import { Settings } from "../../services/Settings.js"
import type { SourceReader } from "../../services/SourceReader.js"
import { ReaderLive } from "../layers.js"

/** Naming a file on the command line is what allows reading it. Its path is the user's, so it starts at the working folder. */
const allowingOnly = (file: string): Layer.Layer<Settings, never, Settings> =>
  Layer.effect(
    Settings,
    Effect.gen(function* () {
      const settings = yield* Settings
      const { scribe } = settings
      const csv = {
        ...scribe.sources.csv,
        allowed_roots: [yield* Effect.promise(() => realpath(file).catch(() => file))]
      }
      return { ...settings, folder: process.cwd(), scribe: { ...scribe, sources: { ...scribe.sources, csv } } }
    })
  )

export const readerOf = (file: string): Layer.Layer<SourceReader, never, Settings> =>
  Layer.provide(ReaderLive, allowingOnly(resolve(file)))
