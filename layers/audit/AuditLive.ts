import { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { createHmac } from "node:crypto"
import { Audit, type AuditAction, type AuditEntry } from "../../services/Audit.js"
import { Database } from "../../services/Database.js"
import { type AuditContent, CHAIN_START, type ChainEnd, followChain, hashEntry } from "../../src/audit/chain.js"
import type { DomainRef } from "../../src/schema/model.js"

const PAGE = 5000

export const AuditLive: Layer.Layer<Audit, never, SqlClient | Database> = Layer.effect(
  Audit,
  Effect.gen(function* () {
    const sql = yield* SqlClient
    const database = yield* Database

    const appendAll = Effect.fn("Audit.append")(function* (
      domain: DomainRef,
      actor: string,
      action: AuditAction,
      entries: ReadonlyArray<object>
    ) {
      if (entries.length === 0) return
      const [head] = yield* sql<ChainEnd & { at: string }>`
        INSERT INTO lorebase.audit_heads AS head VALUES (${domain.id}, 0, ${CHAIN_START.hash})
        ON CONFLICT (domain_id) DO UPDATE SET seq = head.seq
        RETURNING seq, hash, lorebase.iso(clock_timestamp()) AS at`
      const { at } = head!
      let { hash, seq } = head!
      const rows = entries.map((fields) => {
        const details = JSON.stringify(fields)
        hash = hashEntry(hash, { domain: domain.name, seq: ++seq, at, actor, action, details })
        return { seq, details, hash }
      })
      yield* sql`
        WITH advanced AS (UPDATE lorebase.audit_heads SET seq = ${seq}, hash = ${hash} WHERE domain_id = ${domain.id})
        INSERT INTO lorebase.audit_entries
        SELECT ${domain.id}, seq, ${at}, ${actor}, ${action}, details::json, hash
        FROM json_to_recordset(${JSON.stringify(rows)}) AS entry (seq bigint, details text, hash text)`
    }, database.transaction)

    const keyHasher = Effect.map(
      sql<{ digest_key: Buffer }>`SELECT digest_key FROM lorebase.installation`,
      ([row]) =>
        (key: string) =>
          createHmac("sha256", row!.digest_key).update(`key ${key}`).digest("hex")
    )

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

    return {
      append: (domain, actor, action, details) => appendAll(domain, actor, action, [details]),
      appendAll,
      keyHasher,
      list: (domain, { action = null, actor = null, limit, offset }) => sql<AuditEntry>`
        SELECT seq, lorebase.iso(at) AS at, actor, action, details, hash FROM lorebase.audit_entries
        WHERE domain_id = ${domain.id} AND action = coalesce(${action}, action) AND actor = coalesce(${actor}, actor)
        ORDER BY seq DESC OFFSET ${offset} LIMIT ${limit}`,
      verify
    }
  })
)
