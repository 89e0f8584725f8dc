import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { VaultError } from "../../services/Vault.js"
import type { MappedBatch } from "../../src/mapping/rows.js"
import { isVault } from "../../src/schema/model.js"
import type { Digester } from "../../src/sync/digests.js"
import { sealerOf } from "../../src/vault/values.js"
import type { Draft } from "./Draft.js"

export interface Sealing {
  readonly digest: Digester
  readonly seal: <E>(batches: Stream.Stream<MappedBatch, E>) => Stream.Stream<MappedBatch, E>
}

/** Keeps a run's vault values from reaching the database, in clear or as a digest whose key the database holds. */
export const sealingFor = ({ domain, plan, vault }: Draft, digest: Digester): Effect.Effect<Sealing, VaultError> => {
  if (!plan.hasVault) return Effect.succeed({ digest, seal: (batches) => batches })
  return Effect.map(vault.cipher, (cipher) => {
    const sealValue = sealerOf(cipher, domain)
    const fields = [...plan.fields.entries()].filter(([, { attribute }]) => isVault(attribute))
    const sealBatch = (batch: MappedBatch): MappedBatch => {
      for (const { values } of batch.rows) {
        for (const [at, { attribute }] of fields) values[at] = sealValue(attribute, values[at]!)
      }
      return batch
    }
    return { digest: (identity) => digest(cipher.mac(identity)), seal: (batches) => Stream.map(batches, sealBatch) }
  })
}
