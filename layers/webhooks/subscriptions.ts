import { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { randomBytes } from "node:crypto"
import { Audit } from "../../services/Audit.js"
import { Catalog } from "../../services/Catalog.js"
import { inTransaction } from "../../services/Database.js"
import { Http } from "../../services/Http.js"
import { Secrets } from "../../services/Secrets.js"
import { Settings } from "../../services/Settings.js"
import { type NewWebhook, type Webhook, WebhookRefused } from "../../services/Webhooks.js"
import { maskedUrl } from "../../src/http/targets.js"
import { NotFound } from "../../src/schema/lookup.js"
import { newSigningSecret, signingKey } from "../../src/webhooks/signing.js"
import { WANTS_EVENT } from "./deliveries.js"

/** `stored` is the secret itself, or a reference to it. */
export const keyFrom = Effect.fnUntraced(function* (stored: string) {
  return (
    signingKey(stored) ??
    signingKey(Redacted.value(yield* (yield* Secrets).resolve(stored))) ??
    (yield* new WebhookRefused({ message: `${stored} has to hold whsec_ and then 24 to 64 random bytes in Base64.` }))
  )
})

export const list = Effect.fnUntraced(function* () {
  const sql = yield* SqlClient
  const count = (status: string) =>
    sql`(SELECT count(*) FROM lorebase.webhook_deliveries WHERE webhook_id = w.id AND status = ${status})`
  const undispatched = sql.literal(
    `(SELECT count(*) FROM lorebase.outbox e WHERE dispatched_at IS NULL AND ${WANTS_EVENT})`
  )
  const rows = yield* sql<Webhook>`
    SELECT w.id, url, d.name AS domain, events,
      CASE WHEN is_gone THEN 'gone' WHEN paused_until > now() THEN 'paused' ELSE 'active' END AS state,
      ${count("pending")} + ${undispatched} AS pending, ${count("failed")} AS failed, lorebase.iso(last_delivered_at) AS last_delivered_at, last_error
    FROM lorebase.webhooks w LEFT JOIN lorebase.domains d ON d.id = w.domain_id ORDER BY w.id`
  return rows.map((row) => ({ ...row, url: maskedUrl(row.url) }))
})

const find = Effect.fnUntraced(function* (id: number) {
  return (
    (yield* list()).find((webhook) => webhook.id === id) ??
    (yield* new NotFound({ message: `There is no webhook ${id}. See lorebase-scribe webhooks list.` }))
  )
})

/** In the chain of each Domain whose events it gets. */
const audit = Effect.fnUntraced(function* (webhook: Webhook, actor: string, action: "webhook.add" | "webhook.remove") {
  const details = { webhook: webhook.id, origin: new URL(webhook.url).origin, events: webhook.events }
  for (const domain of yield* (yield* Catalog).domains) {
    if ((webhook.domain ?? domain.name) === domain.name) yield* (yield* Audit).append(domain, actor, action, details)
  }
})

export const add = Effect.fnUntraced(function* ({ actor, domain, events, secret: reference, url }: NewWebhook) {
  const sql = yield* SqlClient
  const domainId = domain === undefined ? null : (yield* (yield* Catalog).domain(domain)).id
  const { href } = yield* (yield* (yield* Http).session((yield* Settings).webhooks, "webhooks")).check(url)
  const secret = reference ?? newSigningSecret()
  yield* keyFrom(secret)
  const webhook = yield* inTransaction(
    sql<{ id: number }>`
      INSERT INTO lorebase.webhooks (url, secret, domain_id, events, after_event, message_prefix)
      VALUES (
        ${href}, ${secret}, ${domainId}, ${[...new Set(events)]}::text[], (SELECT coalesce(max(id), 0) FROM lorebase.outbox),
        ${`msg_${randomBytes(8).toString("hex")}`}
      ) RETURNING id`.pipe(
      Effect.flatMap(([added]) => find(added!.id)),
      Effect.tap((added) => audit(added, actor, "webhook.add"))
    )
  )
  return { webhook, secret: reference === undefined ? Redacted.make(secret) : undefined }
}, Effect.scoped)

export const remove = Effect.fnUntraced(function* (id: number, actor: string) {
  yield* audit(yield* find(id), actor, "webhook.remove")
  yield* (yield* SqlClient)`DELETE FROM lorebase.webhooks WHERE id = ${id}`
}, inTransaction)

export const retry = Effect.fnUntraced(function* (id: number) {
  const sql = yield* SqlClient
  const { failed, pending } = yield* find(id)
  yield* sql`UPDATE lorebase.webhooks SET is_gone = false, paused_until = NULL WHERE id = ${id}`
  yield* sql`
    UPDATE lorebase.webhook_deliveries SET status = 'pending', attempts = 0, next_attempt_at = now(), finished_at = NULL
    WHERE webhook_id = ${id} AND status <> 'delivered'`
  return failed + pending
}, inTransaction)
