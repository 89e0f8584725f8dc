import { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Audit, type AuditAction } from "../../services/Audit.js"
import { Database } from "../../services/Database.js"
import { type AuditContent, CHAIN_START, type ChainEnd, followChain, hashEntry } from "../../src/audit/chain.js"
import type { DomainRef } from "../../src/schema/model.js"

const PAGE = 5000

export const AuditLive: Layer.Layer<Audit, never, SqlClient | Database> = Layer.effect(
  Audit,
  Effect.gen(function* () {
    const sql = yield* SqlClient
    const database = yield* Database

    const append = Effect.fn("Audit.append")(function* (
      domain: DomainRef,
      actor: string,
      action: AuditAction,
      fields: object
    ) {
      const [head] = yield* sql<ChainEnd & { at: string }>`
        INSERT INTO lorebase.audit_heads AS head VALUES (${domain.id}, 1, ${CHAIN_START.hash})
        ON CONFLICT (domain_id) DO UPDATE SET seq = head.seq + 1
        RETURNING seq, hash, lorebase.iso(clock_timestamp()) AS at`
      const { at, seq } = head!
      const details = JSON.stringify(fields)
      const hash = hashEntry(head!.hash, { domain: domain.name, seq, at, actor, action, details })
      yield* sql`
        WITH advanced AS (UPDATE lorebase.audit_heads SET hash = ${hash} WHERE domain_id = ${domain.id})
        INSERT INTO lorebase.audit_entries VALUES (${domain.id}, ${seq}, ${at}, ${actor}, ${action}, ${details}, ${hash})`
    }, database.transaction)

    const verify = Effect.fn("Audit.verify")(function* (domain: DomainRef) {
      const result = (entries: number, reason?: string) => ({
        domain: domain.name,
        entries,
        broken: reason === undefined ? null : { entry: entries + 1, reason }
      })
      let end = CHAIN_START
      for (;;) {
        const entries = yield* sql<AuditContent & ChainEnd>`
          SELECT ${domain.name}::text AS domain, seq, lorebase.iso(at) AS at, actor, action, details::text, hash
          FROM lorebase.audit_entries WHERE domain_id = ${domain.id} AND seq > ${end.seq} ORDER BY seq LIMIT ${PAGE}`
        const reached = followChain(end, entries)
        if ("reason" in reached) return result(reached.entry - 1, reached.reason)
        end = reached
        if (entries.length < PAGE) break
      }
      // Creating a Domain writes its first entry, so a chain is never empty.
      const [head] = yield* sql<ChainEnd>`SELECT seq, hash FROM lorebase.audit_heads WHERE domain_id = ${domain.id}`
      if (end.seq === 0 || (head !== undefined && head.seq > end.seq)) return result(end.seq, "is missing")
      return head?.hash === end.hash ? result(end.seq) : result(end.seq - 1, "is not the recorded end of the chain")
    }, database.snapshot)

    return { append, verify }
  })
)
