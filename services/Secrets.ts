import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Redacted } from "effect/Redacted"

/** Names the reference, and never what is behind it. */
export class SecretUnavailable extends Data.TaggedError("SecretUnavailable")<{ readonly message: string }> {}

export class Secrets extends Context.Tag("Secrets")<
  Secrets,
  {
    /** Resolves a reference that a schema names, if `allowed_connections` lists it. */
    readonly connection: (reference: string) => Effect.Effect<Redacted, SecretUnavailable>
    /** Resolves a reference that the operator gave, in the settings or an admin's command. */
    readonly resolve: (reference: string) => Effect.Effect<Redacted, SecretUnavailable>
  }
>() {}
