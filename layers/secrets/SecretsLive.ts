import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { readFile } from "node:fs/promises"
import { resolve } from "node:path"
import { Secrets, SecretUnavailable } from "../../services/Secrets.js"
import { Settings } from "../../services/Settings.js"
import { connectionRefusal, headerRefusal, originsFor } from "../../src/settings/allowedConnections.js"
import { parseSecretReference } from "../../src/settings/secretReference.js"

export const SecretsLive: Layer.Layer<Secrets, never, Settings> = Layer.effect(
  Secrets,
  Effect.map(Settings, (settings) => {
    const unavailable = (reference: string, why: string) => new SecretUnavailable({ message: `${reference} ${why}` })
    const read = (reference: string) => {
      const { name, store } = parseSecretReference(reference)
      const value =
        store === "env"
          ? Effect.mapError(Config.nonEmptyString(name), () =>
              unavailable(reference, `has no value. Set the variable ${name}.`)
            )
          : Effect.tryPromise({
              try: async () => (await readFile(resolve(settings.folder, name), "utf8")).trim(),
              catch: () => unavailable(reference, "cannot be read. Check that the file exists, and its permissions.")
            })
      return Effect.map(value, Redacted.make)
    }
    return Secrets.of({
      resolve: read,
      connection: Effect.fnUntraced(function* (reference, { domain, headerFor }) {
        const refuse = (why: string | undefined) => (why === undefined ? Effect.void : unavailable(reference, why))
        const origins = yield* Effect.mapError(
          originsFor(settings.scribe.sources.allowed_connections, reference, domain),
          (why) => unavailable(reference, why)
        )
        if (headerFor !== undefined) {
          return yield* Effect.zipRight(refuse(headerRefusal(origins, headerFor)), read(reference))
        }
        return yield* Effect.tap(read(reference), (value) => refuse(connectionRefusal(origins, Redacted.value(value))))
      })
    })
  })
)
