import { createHash } from "node:crypto"

/** What an entry's hash covers. `details` is JSON text, hashed as it is stored. */
export interface AuditContent {
  readonly domain: string
  readonly seq: number
  readonly at: string
  readonly actor: string
  readonly action: string
  readonly details: string
}

export interface ChainEnd {
  readonly seq: number
  readonly hash: string
}

export const CHAIN_START: ChainEnd = { seq: 0, hash: "0".repeat(64) }

export const hashEntry = (previousHash: string, { action, actor, at, details, domain, seq }: AuditContent): string =>
  createHash("sha256")
    .update(JSON.stringify([previousHash, domain, seq, at, actor, action, details]))
    .digest("hex")

export interface ChainBreak {
  readonly entry: number
  readonly reason: string
}

/** Follows the chain from `end` through `entries`, to their last one or to the first that does not fit. */
export const followChain = (end: ChainEnd, entries: ReadonlyArray<AuditContent & ChainEnd>): ChainEnd | ChainBreak => {
  for (const entry of entries) {
    if (entry.seq !== end.seq + 1) return { entry: end.seq + 1, reason: "is missing" }
    if (entry.hash !== hashEntry(end.hash, entry)) return { entry: entry.seq, reason: "does not match its hash" }
    end = entry
  }
  return end
}
