import { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type LastInput, Sources } from "../../services/Sources.js"

export const SourcesLive: Layer.Layer<Sources, never, SqlClient> = Layer.effect(
  Sources,
  Effect.map(SqlClient, (sql) => ({
    register: ({ id, model }) => {
      const wanted = model.sources.map(({ definition, name, number }) => ({ number, name, type: definition.type }))
      return Effect.asVoid(sql`
        WITH
          wanted AS (SELECT * FROM json_to_recordset(${JSON.stringify(wanted)}) AS (number integer, name text, type text)),
          dropped AS (
            UPDATE lorebase.sources SET state = 'disconnected'
            WHERE domain_id = ${id} AND state <> 'disconnected' AND number NOT IN (SELECT number FROM wanted)
          )
        INSERT INTO lorebase.sources AS s (domain_id, number, name, connector_type)
        SELECT ${id}, number, name, type FROM wanted
        ON CONFLICT (domain_id, number) DO UPDATE SET name = excluded.name, connector_type = excluded.connector_type
        WHERE (s.name, s.connector_type) <> (excluded.name, excluded.connector_type)`)
    },
    idOf: (domain, source) =>
      Effect.map(
        sql<{
          id: number
        }>`SELECT id FROM lorebase.sources WHERE domain_id = ${domain.id} AND number = ${source.number}`,
        ([row]) => row!.id
      ),
    lastInput: (id) =>
      Effect.map(
        sql<{ last_input: LastInput | null }>`SELECT last_input FROM lorebase.sources WHERE id = ${id}`,
        ([row]) => row!.last_input
      ),
    forgetFingerprint: (id) =>
      Effect.asVoid(
        sql`UPDATE lorebase.sources SET last_input = last_input || '{"fingerprint": null}' WHERE id = ${id}`
      ),
    saveInput: (id, input) =>
      Effect.asVoid(sql`UPDATE lorebase.sources SET last_input = ${JSON.stringify(input)} WHERE id = ${id}`)
  }))
)
