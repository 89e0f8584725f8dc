import { createHmac } from "node:crypto"
import type { XXHashAPI } from "xxhash-wasm"

export const DIGEST_BYTES = 16

/** Two views of the same 128 bits. */
export interface Digest {
  readonly words: Uint32Array
  readonly bytes: Uint8Array
}

/** Computes a row's digest. The result is one buffer that the next call overwrites. */
export type Digester = (identity: Uint8Array) => Digest

/**
 * `context` is all that decides what a row's bytes mean: the mapping and the layout of the file.
 * The database's key keeps a digest from confirming a guess at a row, and upstream from crafting a collision.
 */
export const digester = (xxhash: XXHashAPI, databaseKey: Uint8Array, context: ReadonlyArray<string>): Digester => {
  const seeds = createHmac("sha256", databaseKey).update(JSON.stringify(context)).digest()
  const [first, second] = [seeds.readBigUInt64LE(0), seeds.readBigUInt64LE(8)]
  const halves = new BigUint64Array(2)
  const digest = { words: new Uint32Array(halves.buffer), bytes: new Uint8Array(halves.buffer) }
  return (identity) => {
    halves[0] = xxhash.h64Raw(identity, first)
    halves[1] = xxhash.h64Raw(identity, second)
    return digest
  }
}
