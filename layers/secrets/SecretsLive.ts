import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { readFile } from "node:fs/promises"
import { resolve } from "node:path"
import { Secrets, SecretUnavailable } from "../../services/Secrets.js"
import { Settings } from "../../services/Settings.js"
import { parseSecretReference } from "../../src/settings/secretReference.js"

export const SecretsLive: Layer.Layer<Secrets, never, Settings> = Layer.effect(
  Secrets,
  Effect.map(Settings, (settings) => ({
    connection: Effect.fn("Secrets.connection")(function* (reference: string) {
      const unavailable = (why: string) => new SecretUnavailable({ message: `${reference} ${why}` })
      if (!settings.scribe.sources.allowed_connections.includes(reference)) {
        return yield* unavailable("is not allowed. Add it to scribe.sources.allowed_connections.")
      }
      const { name, store } = parseSecretReference(reference)
      const value =
        store === "env"
          ? Effect.mapError(Config.nonEmptyString(name), () => unavailable(`has no value. Set the variable ${name}.`))
          : Effect.tryPromise({
              try: async () => (await readFile(resolve(settings.folder, name), "utf8")).trim(),
              catch: () => unavailable("cannot be read. Check that the file exists, and its permissions.")
            })
      return Redacted.make(yield* value)
    })
  }))
)
