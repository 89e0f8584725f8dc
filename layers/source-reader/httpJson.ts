import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import * as Stream from "effect/Stream"
import { Http } from "../../services/Http.js"
import { Secrets } from "../../services/Secrets.js"
import { Settings } from "../../services/Settings.js"
import { type ReadRequest, SourceUnreadable } from "../../services/SourceReader.js"
import { resourceName } from "../../src/files/secretUrls.js"
import { pager } from "../../src/http/paging.js"
import { allowedUrl } from "../../src/http/targets.js"
import { recordsIn } from "../../src/json/document.js"
import { isSecretReference } from "../../src/settings/secretReference.js"
import { fetchPage } from "./httpPage.js"
import { jsonInput, orUnreadable } from "./jsonInput.js"
import type { Reader } from "./Reader.js"

const SECTION = "scribe.sources.http_json"

const resolveTarget = ({ domain, source: { connection, http } }: ReadRequest) =>
  Effect.gen(function* () {
    const [secrets, { scribe }] = [yield* Secrets, yield* Settings]
    const address = Redacted.value(yield* secrets.connection(connection!, { domain }))
    const url = yield* Effect.mapError(allowedUrl(address, scribe.sources.http_json, SECTION), (why) => ({
      message: `${connection}: ${why}`
    }))
    const headers = new Map([["accept", "application/json"]])
    for (const [name, value] of Object.entries(http?.headers ?? {})) {
      headers.set(
        name.toLowerCase(),
        isSecretReference(value)
          ? Redacted.value(yield* secrets.connection(value, { domain, headerFor: url.origin }))
          : value
      )
    }
    return { url, headers: Object.fromEntries(headers) }
  }).pipe(Effect.mapError(({ message }) => new SourceUnreadable({ message })))

export const open: Reader = (request) =>
  Effect.gen(function* () {
    const { connection, http, records_path } = request.source
    const label = connection!
    const rules = (yield* Settings).scribe.sources.http_json
    const { headers, url } = yield* resolveTarget(request)
    const session = yield* (yield* Http).session(rules, SECTION)

    const records = Stream.suspend(() => {
      const { after, first } = pager(url, http, request.since?.value, rules.max_pages)
      return Stream.paginateChunkEffect({ url: first, number: 1, before: 0 }, ({ before, number, url }) =>
        Effect.gen(function* () {
          const place = `${label}, page ${number}`
          const { bytes, link } = yield* fetchPage(session, rules, { url, headers }, place)
          const batches = bytes ? [...(yield* orUnreadable(place, recordsIn(bytes, records_path, before + 1)))] : []
          const count = batches.reduce((sum, { spans }) => sum + spans.length, 0)
          const next = yield* orUnreadable(place, after({ bytes, link, batches, count }))
          // How many pages there are is not known before the last.
          const progress = next === undefined ? 1 : 0
          return [
            Chunk.unsafeFromArray(batches.map((batch) => ({ ...batch, progress }))),
            Option.map(Option.fromNullable(next), (url) => ({ url, number: number + 1, before: before + count }))
          ] as const
        })
      ).pipe(Stream.rechunk(1))
    })
    const description = `JSON over HTTP, paging: ${http?.pagination?.type ?? "none"}`
    return yield* jsonInput(request, { name: resourceName(url), label, records, description })
  })
