import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import { Http, type HttpError } from "../../services/Http.js"
import { Settings } from "../../services/Settings.js"
import { type ReadError, SourceUnavailable, SourceUnreadable } from "../../services/SourceReader.js"
import { withoutHost } from "../../src/files/secretUrls.js"
import type { GuardedFile } from "./guardedFile.js"
import { spooled } from "./spool.js"

const refusal = (label: string, status: number): ReadError => {
  const answer = `${label} cannot be fetched. The server answered ${status}`
  if (status === 408 || status === 429 || status >= 500) {
    return new SourceUnavailable({ message: `${answer}. Sync again later.` })
  }
  return new SourceUnreadable({
    message:
      status >= 300 && status < 400
        ? `${answer}, and redirects are not followed. Give the URL that it leads to.`
        : `${answer}. Check the URL and its credentials.`
  })
}

/** The whole answer arrives before any of it is read, so `timeout_s` does not count the time that a sync takes. */
export const download = (url: string, label: string): Effect.Effect<GuardedFile, ReadError, Scope | Http | Settings> =>
  Effect.gen(function* () {
    const failure = ({ _tag, message }: HttpError): ReadError =>
      new (_tag === "HttpRefused" ? SourceUnreadable : SourceUnavailable)({
        message: `${label} cannot be fetched. ${withoutHost(message, url)}`
      })
    const session = yield* (yield* Http).session((yield* Settings).scribe.sources.csv, "scribe.sources.csv")
    const { body, status } = yield* Effect.mapError(session.send({ url }), failure)
    if (status !== 200) return yield* refusal(label, status)
    return yield* spooled(Stream.mapError(body, failure), label)
  })
