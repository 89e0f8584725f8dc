import * as NodeStream from "@effect/platform-node/NodeStream"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import { isIP, type LookupFunction } from "node:net"
import { unescape } from "node:querystring"
import { Agent, errors } from "undici"
import {
  type HttpError,
  HttpRefused,
  type HttpRequest,
  type HttpRules,
  type HttpSession,
  HttpUnreachable
} from "../../services/Http.js"
import type { Resolver } from "../../services/Resolver.js"
import { isPublicAddress } from "../../src/http/addresses.js"
import { retryAfterSeconds } from "../../src/http/retries.js"
import { allowedUrl } from "../../src/http/targets.js"
import { grouped, messageOf } from "../../src/text/phrases.js"

const basicAuthorization = ({ password, username }: URL): Record<string, string> =>
  username === "" && password === ""
    ? {}
    : { authorization: `Basic ${Buffer.from(`${unescape(username)}:${unescape(password)}`).toString("base64")}` }

export const openSession = (
  resolver: typeof Resolver.Service,
  rules: HttpRules,
  section: string
): Effect.Effect<HttpSession, never, Scope> =>
  Effect.gen(function* () {
    const { max_bytes = 0, timeout_s } = rules
    const pinned = new Map<string, ReadonlyArray<string>>()
    // With autoSelectFamily, Node always asks for all addresses.
    const lookup: LookupFunction = (host, _, done) =>
      done(
        null,
        pinned.get(host)!.map((address) => ({ address, family: isIP(address) }))
      )
    const agent = yield* Effect.acquireRelease(
      // The one deadline is ours.
      Effect.sync(
        () => new Agent({ connect: { lookup, autoSelectFamily: true, timeout: 0 }, headersTimeout: 0, bodyTimeout: 0 })
      ),
      (agent) => Effect.promise(() => agent.destroy())
    )
    const tooSlow = ({ host }: URL) =>
      new HttpUnreachable({ message: `${host} did not answer in full within ${timeout_s} s (${section}.timeout_s).` })

    const check = Effect.fnUntraced(function* (text: string) {
      const url = yield* Effect.mapError(allowedUrl(text, rules, section), (message) => new HttpRefused({ message }))
      const host = url.hostname.replace(/^\[|\]$/g, "")
      if (pinned.has(host)) return url
      // No lookup is made for an address, so the hook above would never see it.
      const addresses = isIP(host)
        ? [host]
        : yield* Effect.timeoutFail(resolver.addressesOf(host), {
            duration: timeout_s * 1000,
            onTimeout: () => tooSlow(url)
          })
      if (!rules.allow_private_targets && !addresses.every(isPublicAddress)) {
        return yield* new HttpRefused({
          message: `${url.hostname} is not a public address. To reach a private network, set ${section}.allow_private_targets.`
        })
      }
      pinned.set(host, addresses)
      return url
    })

    const send = Effect.fnUntraced(function* ({ body, headers, method = "GET", url: text }: HttpRequest) {
      const deadline = new AbortController()
      yield* Effect.forkScoped(Effect.map(Effect.sleep(timeout_s * 1000), () => deadline.abort()))
      const url = yield* check(text)
      const failure = (cause: unknown) => {
        if (deadline.signal.aborted) return tooSlow(url)
        return cause instanceof errors.InvalidArgumentError
          ? new HttpRefused({ message: `The request to ${url.host} cannot be sent: ${cause.message}.` })
          : new HttpUnreachable({ message: `The request to ${url.host} failed: ${messageOf(cause)}.` })
      }
      const response = yield* Effect.tryPromise({
        try: () =>
          agent.request({
            origin: url.origin,
            path: url.pathname + url.search,
            method,
            body,
            headers: { "user-agent": "lorebase-scribe", ...basicAuthorization(url), ...headers },
            signal: deadline.signal
          }),
        catch: failure
      }).pipe(
        // undici heeds the signal only once it has a connection.
        Effect.timeoutFail({ duration: timeout_s * 1000, onTimeout: () => tooSlow(url) }),
        Effect.onError(() => Effect.sync(() => deadline.abort()))
      )
      // A small body that nobody read is drained, which keeps the connection for the next request.
      yield* Effect.addFinalizer(() => Effect.sync(() => void response.body.dump().catch(() => undefined)))
      const header = (name: string) => [response.headers[name] ?? []].flat().join(", ") || undefined
      const tooLarge = new HttpRefused({
        message: `The answer of ${url.host} is larger than ${grouped(max_bytes)} bytes (${section}.max_bytes).`
      })
      let size = 0
      return {
        status: response.statusCode,
        header,
        retryAfter_s: retryAfterSeconds(header("retry-after"), yield* Clock.currentTimeMillis),
        body:
          Number(header("content-length")) > max_bytes
            ? Stream.fail(tooLarge)
            : Stream.tap(
                NodeStream.fromReadable<HttpError>(() => response.body, failure),
                (bytes) => ((size += bytes.length) > max_bytes ? tooLarge : Effect.void)
              )
      }
    })

    return { check, send }
  })
