/** Finds and opens the file of a Source of any file type. */
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import type { Scope } from "effect/Scope"
import { basename, resolve } from "node:path"
import { Secrets } from "../../services/Secrets.js"
import { Settings } from "../../services/Settings.js"
import { type ReadError, type ReadRequest, SourceUnreadable } from "../../services/SourceReader.js"
import { FILE_SECTIONS, type FileType } from "../../src/schema/sourceTypes.js"
import { type GuardedFile, openGuarded } from "./guardedFile.js"
import type { ReaderNeeds } from "./Reader.js"

export interface SourceFile {
  readonly file: GuardedFile
  /** For messages. A path from a secret reference is called by the reference. */
  readonly label: string
  /** For locators. */
  readonly name: string
}

const locate = ({ domain, source: { connection, path } }: ReadRequest) =>
  path !== undefined
    ? Effect.succeed(path)
    : Effect.flatMap(Secrets, (secrets) => secrets.connection(connection!, { domain })).pipe(
        Effect.mapBoth({ onFailure: ({ message }) => new SourceUnreadable({ message }), onSuccess: Redacted.value })
      )

export const openSourceFile = (request: ReadRequest): Effect.Effect<SourceFile, ReadError, Scope | ReaderNeeds> =>
  Effect.gen(function* () {
    const { source } = request
    const { folder, scribe } = yield* Settings
    const section = FILE_SECTIONS[source.type as FileType]
    const { allowed_roots, max_bytes } = scribe.sources[section]
    const label = source.path ?? source.connection!
    const location = yield* locate(request)
    if (/^\w+:\/\//.test(location)) {
      return yield* new SourceUnreadable({
        message: `${source.connection ?? "The path"} is a URL, and this version of Scribe reads local files. Download it first.`
      })
    }
    const file = yield* openGuarded(resolve(folder, location), label, {
      roots: allowed_roots.map((root) => resolve(folder, root)),
      maxBytes: max_bytes,
      section: `scribe.sources.${section}`
    })
    return { file, label, name: basename(location) }
  })

export const listParts = (): Effect.Effect<undefined> => Effect.succeed(undefined)
