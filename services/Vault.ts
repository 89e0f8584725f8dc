import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Attribute, DomainRef } from "../src/schema/model.js"
import type { Cipher } from "../src/vault/cipher.js"
import type { Lens, Sealer } from "../src/vault/values.js"

/** The key is missing or wrong, or the actor may not use it. */
export class VaultLocked extends Data.TaggedError("VaultLocked")<{ readonly message: string }> {}

export type VaultError = VaultLocked | SqlError

/** Encrypts with the database's one data key, which is stored wrapped by `secrets.key`. */
export class Vault extends Context.Tag("Vault")<
  Vault,
  {
    /** Makes the data key on first use. Do not keep the result past a transaction that may roll back. */
    readonly cipher: Effect.Effect<Cipher, VaultError>
    /** For values of these Attributes. It needs the key only when one of them is a vault Attribute. */
    readonly sealer: (domain: DomainRef, attributes: ReadonlyArray<Attribute>) => Effect.Effect<Sealer, VaultError>
    /** Checks that the actor has `pii.read`, and audits the request. `subject` holds no value and no key. */
    readonly reveal: (domain: DomainRef, actor: string, subject: object) => Effect.Effect<Lens, VaultError>
    /** Wraps the data key by the secret behind `reference`, and audits that in each of the Domains. */
    readonly rotate: (
      reference: string,
      actor: string,
      domains: ReadonlyArray<DomainRef>
    ) => Effect.Effect<void, VaultError>
  }
>() {}
