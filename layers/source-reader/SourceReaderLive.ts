import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Secrets } from "../../services/Secrets.js"
import { Settings } from "../../services/Settings.js"
import { SourceReader } from "../../services/SourceReader.js"
import { openCsv } from "./csv.js"

/** One reader for each type of Source. */
const READERS = { csv: openCsv }

export const SourceReaderLive: Layer.Layer<SourceReader, never, Settings | Secrets> = Layer.effect(
  SourceReader,
  Effect.map(Effect.all([Settings, Secrets]), ([settings, secrets]) => ({
    open: (request) =>
      READERS[request.source.type](request).pipe(
        Effect.provideService(Settings, settings),
        Effect.provideService(Secrets, secrets)
      )
  }))
)
