/** The state of each event for each receiver. */
import { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import { inTransaction } from "../../services/Database.js"
import { Outbox } from "../../services/Outbox.js"
import { storableJson } from "../../src/text/storableJson.js"
import type { Event } from "../../src/webhooks/events.js"
import type { Verdict } from "../../src/webhooks/retries.js"

const FAN_OUT_EVENTS = 1000
const SENDING_EVENTS = 100

export interface Receiver {
  readonly id: number
  readonly url: string
  readonly secret: string
  readonly message_prefix: string
}

export interface Delivery extends Event {
  /** Before this one. */
  readonly attempts: number
}

/** Whether the event `e` is for the webhook `w`. */
export const WANTS_EVENT = `NOT is_gone AND e.id > after_event AND coalesce(w.domain_id, e.domain_id) = e.domain_id
  AND (events = '{}' OR e.type = ANY (events))`

/** True when the outbox may have more. */
export const fanOut = Effect.fnUntraced(function* () {
  const events = yield* (yield* Outbox).take(FAN_OUT_EVENTS)
  if (events.length === 0) return false
  const sql = yield* SqlClient
  yield* sql`
    INSERT INTO lorebase.webhook_deliveries (webhook_id, event_id)
    SELECT w.id, e.id FROM lorebase.outbox e
    JOIN lorebase.webhooks w ON ${sql.literal(WANTS_EVENT)}
    WHERE e.id = ANY (${events}::bigint[])
    FOR KEY SHARE OF w`
  return events.length === FAN_OUT_EVENTS
}, inTransaction)

const IS_DUE = "status = 'pending' AND next_attempt_at <= now()"

export const receiversWithDueEvents = Effect.flatMap(
  SqlClient,
  (sql) => sql<Receiver>`
    SELECT id, url, secret, message_prefix FROM lorebase.webhooks w
    WHERE NOT is_gone AND (paused_until > now()) IS NOT TRUE
      AND EXISTS (SELECT FROM lorebase.webhook_deliveries WHERE webhook_id = w.id AND ${sql.literal(IS_DUE)})`
)

export const dueEvents = Effect.fnUntraced(function* (receiver: Receiver) {
  const sql = yield* SqlClient
  return yield* sql<Delivery>`
    SELECT e.id, type, lorebase.iso(created_at) AS timestamp, payload AS data, attempts
    FROM (
      SELECT event_id, attempts FROM lorebase.webhook_deliveries
      WHERE webhook_id = ${receiver.id} AND ${sql.literal(IS_DUE)} ORDER BY event_id LIMIT ${SENDING_EVENTS}
    ) due JOIN lorebase.outbox e ON e.id = event_id ORDER BY e.id`
})

/** False when the webhook has been removed, or someone else has made or reset this attempt. */
export const record = Effect.fnUntraced(function* (to: Receiver, delivery: Delivery, verdict: Verdict) {
  const sql = yield* SqlClient
  const { delay_s, receiver, status } = verdict
  const error = sql`${storableJson(verdict.error)}::jsonb #>> '{}'`
  const later = sql`now() + ${delay_s} * interval '1 second'`
  // The webhook's row is locked first, as it is by whoever removes or retries it.
  const recorded = yield* sql`
    WITH webhook AS (
      UPDATE lorebase.webhooks SET
        is_gone = ${receiver === "gone"}, paused_until = CASE WHEN ${receiver === "paused"} THEN ${later} END, last_error = ${error},
        last_delivered_at = CASE WHEN ${status === "delivered"} THEN now() ELSE last_delivered_at END
      WHERE id = ${to.id} RETURNING id
    )
    UPDATE lorebase.webhook_deliveries SET
      status = ${status}, attempts = attempts + 1, next_attempt_at = ${later}, last_error = ${error},
      finished_at = CASE WHEN ${status !== "pending"} THEN now() END
    WHERE webhook_id = (SELECT id FROM webhook) AND event_id = ${delivery.id} AND status = 'pending' AND attempts = ${delivery.attempts}
    RETURNING event_id`
  if (receiver === "gone") {
    yield* sql`UPDATE lorebase.webhook_deliveries SET status = 'failed', finished_at = now() WHERE webhook_id = ${to.id} AND status = 'pending'`
  }
  return recorded.length > 0
}, inTransaction)
