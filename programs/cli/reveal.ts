import type * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import { Catalog } from "../../services/Catalog.js"
import { Vault, type VaultError } from "../../services/Vault.js"
import type { NotFound } from "../../src/schema/lookup.js"
import { type Lens, MASKING } from "../../src/vault/values.js"
import { flag } from "./options.js"

export const reveal: Options.Options<boolean> = flag("reveal", "Print vault values in clear. This is audited.")

/** How a command shows vault values. `subject` goes into the audit entry. */
export const lensFor = (
  { actor, domain, reveal }: { readonly domain: string; readonly actor: string; readonly reveal: boolean },
  subject: object
): Effect.Effect<Lens, NotFound | VaultError, Catalog | Vault> =>
  Effect.gen(function* () {
    return reveal ? yield* (yield* Vault).reveal(yield* (yield* Catalog).domain(domain), actor, subject) : MASKING
  })
