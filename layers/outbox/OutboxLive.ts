import { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Outbox } from "../../services/Outbox.js"

export const OutboxLive: Layer.Layer<Outbox, never, SqlClient> = Layer.effect(
  Outbox,
  Effect.map(SqlClient, (sql) => ({
    publish: (domain, type, payload) =>
      Effect.asVoid(sql`
        INSERT INTO lorebase.outbox (domain_id, type, payload)
        VALUES (${domain.id}, ${type}, ${JSON.stringify({ domain: domain.name, ...payload })}::jsonb)`)
  }))
)
