import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import { Catalog } from "../../../services/Catalog.js"
import { Vault } from "../../../services/Vault.js"
import { SecretReference } from "../../../src/settings/secretReference.js"
import { group } from "../commandTree.js"
import { ExistingStore } from "../environment.js"
import { UsageError } from "../failure.js"
import { printJson } from "../json.js"
import { actor, json, optional } from "../options.js"
import { print } from "../output.js"

const newKey = optional("new-key", "A secret reference to the key that replaces secrets.key.", SecretReference)

const rotate = Command.make("rotate", { newKey, actor, json }, ({ actor, json, newKey }) =>
  Effect.gen(function* () {
    if (newKey === undefined) return yield* new UsageError({ message: "Give --new-key REFERENCE." })
    yield* Effect.gen(function* () {
      yield* (yield* Vault).rotate(newKey, actor, yield* (yield* Catalog).domains)
    }).pipe(Effect.provide(ExistingStore))
    yield* json
      ? printJson({ key: newKey })
      : print([`The vault now opens with the new key alone. Set secrets.key to ${newKey}, and restart the workers.`])
  })
).pipe(Command.withDescription("Replace the key that vault Attributes are kept under."))

export const vault = group("vault", "Manage the key of vault Attributes.", [rotate])
