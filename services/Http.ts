import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Stream } from "effect/Stream"
import type { TargetRules } from "../src/http/targets.js"

/** The operator's rules forbid the request or its answer. Trying again does not help. */
export class HttpRefused extends Data.TaggedError("HttpRefused")<{ readonly message: string }> {}

/** No whole answer came in time. */
export class HttpUnreachable extends Data.TaggedError("HttpUnreachable")<{ readonly message: string }> {}

export type HttpError = HttpRefused | HttpUnreachable

export interface HttpRules extends TargetRules {
  /** From the lookup to the answer's last byte. */
  readonly timeout_s: number
  /** Of an answer's body. By default it must be left unread. */
  readonly max_bytes?: number
}

export interface HttpRequest {
  readonly url: string
  readonly method?: "GET" | "POST"
  readonly headers?: Readonly<Record<string, string>>
  readonly body?: string
}

/** Of any status. A redirect is never followed. */
export interface HttpResponse {
  readonly status: number
  /** By a name in lower case. */
  readonly header: (name: string) => string | undefined
  readonly retryAfter_s: number | undefined
  /** Can be run once, while the request's scope is open. */
  readonly body: Stream<Uint8Array, HttpError>
}

/** Looks each host up once, and from then on connects only to the addresses that it checked. */
export interface HttpSession {
  /** All the checks of `send`, without a request. */
  readonly check: (url: string) => Effect.Effect<URL, HttpError>
  readonly send: (request: HttpRequest) => Effect.Effect<HttpResponse, HttpError, Scope>
}

/** The one way to an address that a user gave. No error holds more of a URL than its host. */
export class Http extends Context.Tag("Http")<
  Http,
  {
    /** `section` is where the rules are in the settings, for messages. */
    readonly session: (rules: HttpRules, section: string) => Effect.Effect<HttpSession, never, Scope>
  }
>() {}
