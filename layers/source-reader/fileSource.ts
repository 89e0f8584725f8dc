/** Finds and opens the file of a Source of any file type. */
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import { basename, dirname, join, resolve } from "node:path"
import { Secrets } from "../../services/Secrets.js"
import { Settings } from "../../services/Settings.js"
import { type Part, type ReadError, type ReadRequest, SourceUnreadable } from "../../services/SourceReader.js"
import { downloadName } from "../../src/files/secretUrls.js"
import { FILE_SECTIONS, type FileType, isFileType } from "../../src/schema/sourceTypes.js"
import { download } from "./download.js"
import { matchesOf } from "./fileMatches.js"
import { type FileRules, type GuardedFile, openGuarded } from "./guardedFile.js"
import { gunzipped, startsAsGzip } from "./gzip.js"
import type { ReaderNeeds } from "./Reader.js"
import { spooled } from "./spool.js"

export interface SourceFile {
  readonly file: GuardedFile
  /** For messages. A path from a secret reference is called by the reference. */
  readonly label: string
  /** For locators. */
  readonly name: string
  readonly rules: FileRules
}

const locate = Effect.fnUntraced(function* ({ domain, source: { connection, path, type } }: ReadRequest) {
  const { folder, scribe } = yield* Settings
  const section = FILE_SECTIONS[type as FileType]
  const { allowed_roots, max_bytes } = scribe.sources[section]
  const location =
    path ??
    (yield* Effect.mapBoth((yield* Secrets).connection(connection!, { domain }), {
      onFailure: ({ message }) => new SourceUnreadable({ message }),
      onSuccess: Redacted.value
    }))
  const isUrl = /^\w+:\/\//.test(location)
  if (isUrl && (path !== undefined || section !== "csv")) {
    const advice =
      section === "csv"
        ? "Put it in a secret, and name that as the Source's connection."
        : `A ${type} Source reads local files, so download it first.`
    return yield* new SourceUnreadable({ message: `${connection ?? "The path"} is a URL. ${advice}` })
  }
  const rules: FileRules = {
    roots: allowed_roots.map((root) => resolve(folder, root)),
    maxBytes: max_bytes,
    section: `scribe.sources.${section}`
  }
  return { isUrl, label: path ?? connection!, location: isUrl ? location : resolve(folder, location), rules }
})

export const listParts = (
  request: ReadRequest
): Effect.Effect<ReadonlyArray<Part> | undefined, ReadError, ReaderNeeds> =>
  isFileType(request.source.type)
    ? Effect.flatMap(locate(request), ({ isUrl, label, location, rules }) =>
        isUrl ? Effect.succeed(undefined) : matchesOf(location, label, rules)
      )
    : Effect.succeed(undefined)

const asGzip = (found: SourceFile): SourceFile => ({
  ...found,
  file: { ...found.file, unpacked: gunzipped(found.file, found.label, found.rules) }
})

export const openSourceFile = (request: ReadRequest): Effect.Effect<SourceFile, ReadError, Scope | ReaderNeeds> =>
  Effect.gen(function* () {
    const { isUrl, label: given, location, rules } = yield* locate(request)
    if (isUrl) {
      const file = yield* download(location, given)
      const found = { file, label: given, name: downloadName(new URL(location)), rules }
      // A URL need not end in a name, and some servers compress without being asked.
      return (yield* startsAsGzip(file)) ? asGzip(found) : found
    }
    const parts = yield* matchesOf(location, given, rules, request.part)
    const name = parts === undefined ? basename(location) : (request.part ?? parts.at(-1)!.name)
    if (parts?.every((part) => part.name !== name)) {
      return yield* new SourceUnreadable({ message: `${given} no longer matches ${name}. Sync again.` })
    }
    const label = parts === undefined ? given : request.source.path ? join(dirname(given), name) : `${given} (${name})`
    const found = { file: yield* openGuarded(join(dirname(location), name), label, rules), label, name, rules }
    return /\.gz$/i.test(name) ? asGzip(found) : found
  })

/** For a format that is read from its end: a compressed file is unpacked to a temporary one first. */
export const openSeekableFile = (request: ReadRequest): Effect.Effect<SourceFile, ReadError, Scope | ReaderNeeds> =>
  Effect.gen(function* () {
    const found = yield* openSourceFile(request)
    if (found.file.unpacked === undefined) return found
    const content = Stream.map(found.file.unpacked, ({ bytes }) => bytes)
    return { ...found, file: yield* spooled(content, found.label) }
  })
