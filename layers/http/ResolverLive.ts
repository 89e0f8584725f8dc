import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { lookup } from "node:dns/promises"
import { HttpUnreachable } from "../../services/Http.js"
import { Resolver } from "../../services/Resolver.js"

/** The operating system's, so that the hosts file counts. */
export const ResolverLive: Layer.Layer<Resolver> = Layer.succeed(Resolver, {
  addressesOf: (host) =>
    Effect.tryPromise({
      try: async () => (await lookup(host, { all: true })).map(({ address }) => address),
      catch: (cause) =>
        new HttpUnreachable({ message: `The host ${host} was not found (${(cause as NodeJS.ErrnoException).code}).` })
    })
})
