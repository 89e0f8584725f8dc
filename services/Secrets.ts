import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Redacted } from "effect/Redacted"

/** Names the reference, and never what is behind it. */
export class SecretUnavailable extends Data.TaggedError("SecretUnavailable")<{ readonly message: string }> {}

/** What a schema wants a secret for. An entry of `allowed_connections` may be bound to Domains, and to an origin. */
export interface SecretUse {
  readonly domain: string | undefined
  /** For a header's value: the origin that it will be sent to. */
  readonly headerFor?: string
}

export class Secrets extends Context.Tag("Secrets")<
  Secrets,
  {
    /** Resolves a reference that a schema names, if `allowed_connections` lists it for that use. */
    readonly connection: (reference: string, use: SecretUse) => Effect.Effect<Redacted, SecretUnavailable>
    /** Resolves a reference that the operator gave, in the settings or an admin's command. */
    readonly resolve: (reference: string) => Effect.Effect<Redacted, SecretUnavailable>
  }
>() {}
