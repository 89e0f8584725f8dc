import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { HttpRequest, HttpSession } from "../../services/Http.js"
import { SourceUnavailable, SourceUnreadable } from "../../services/SourceReader.js"
import { backoffSeconds } from "../../src/http/retries.js"
import { flawIn } from "../../src/json/document.js"
import type { HttpJsonSettings } from "../../src/settings/httpJson.js"
import { counted } from "../../src/text/phrases.js"

export interface Page {
  /** Valid JSON. Undefined for 204 No Content. */
  readonly bytes: Buffer | undefined
  readonly link: string | undefined
}

/** Another attempt may go better. */
class Setback {
  constructor(
    readonly cause: string,
    readonly retryAfter_s?: number
  ) {}
}

const FLAWS = {
  not_utf8: "is not UTF-8 text",
  empty: "is empty",
  several: "holds more than one JSON value",
  syntax: "is not JSON"
}

const adviceOn = (status: number): string => {
  if (status >= 300 && status < 400) return "Redirects are not followed, so give the URL that it leads to."
  return status === 401 || status === 403
    ? "Check the credential in http.headers, and its rights."
    : "Check the URL and the keys under http."
}

/** One page, with retries. No message holds any of an answer, where a server may repeat a credential. */
export const fetchPage = (
  session: HttpSession,
  rules: typeof HttpJsonSettings.Type,
  request: HttpRequest,
  place: string
): Effect.Effect<Page, SourceUnreadable | SourceUnavailable> => {
  const unreadable = (why: string) => new SourceUnreadable({ message: `${place}: ${why}` })
  const attempt = Effect.gen(function* () {
    const { body, header, retryAfter_s, status } = yield* session.send(request)
    const answered = `The server answered with status ${status}.`
    if (rules.retry_statuses.includes(status)) return new Setback(answered, retryAfter_s)
    if (status < 200 || status >= 300) return yield* unreadable(`${answered} ${adviceOn(status)}`)
    const link = header("link")
    if (status === 204) return { bytes: undefined, link }
    const whole = Buffer.concat(Chunk.toReadonlyArray(yield* Stream.runCollect(body)))
    const bytes = whole.toString("utf8", 0, 3) === "\ufeff" ? whole.subarray(3) : whole
    const flaw = flawIn(bytes)
    if (flaw === undefined) return { bytes, link }
    return flaw.kind === "cut"
      ? new Setback("The answer ends inside a value, as if it was cut off.")
      : yield* unreadable(`The answer ${FLAWS[flaw.kind]}. Check that the URL is that of a JSON API.`)
  }).pipe(
    Effect.scoped,
    Effect.catchTags({
      HttpRefused: ({ message }) => unreadable(message),
      HttpUnreachable: ({ message }) => Effect.succeed(new Setback(message))
    })
  )

  return Effect.gen(function* () {
    for (let attempts = 1; ; attempts++) {
      const outcome = yield* attempt
      if (!(outcome instanceof Setback)) return outcome
      if (attempts === rules.max_attempts) {
        return yield* new SourceUnavailable({
          message: `${place}: ${outcome.cause} Gave up after ${counted(attempts, "attempt")}. Sync again later.`
        })
      }
      yield* Effect.sleep(1000 * backoffSeconds(rules, attempts, outcome.retryAfter_s))
    }
  })
}
