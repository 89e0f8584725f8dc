import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type { SchemaVersion } from "../../services/Catalog.js"
import type { Domain, DomainRef } from "../../src/schema/model.js"

export const listDomains = (sql: SqlClient): Effect.Effect<ReadonlyArray<DomainRef>, SqlError> =>
  sql<DomainRef>`SELECT id, name FROM lorebase.domains ORDER BY name`

const withSchemas = (sql: SqlClient) => sql`
  SELECT d.id, d.name, b.id AS "mainBranch",
    (SELECT model FROM lorebase.schema_versions WHERE domain_id = d.id ORDER BY landing DESC LIMIT 1)
  FROM lorebase.domains d JOIN lorebase.branches b ON b.domain_id = d.id AND b.name = 'main'`

export const currentDomains = (sql: SqlClient): Effect.Effect<ReadonlyArray<Domain>, SqlError> =>
  sql<Domain>`${withSchemas(sql)} ORDER BY d.name`

export const currentDomain = (sql: SqlClient, name: string): Effect.Effect<Domain | undefined, SqlError> =>
  Effect.map(sql<Domain>`${withSchemas(sql)} WHERE d.name = ${name}`, ([domain]) => domain)

export const currentDocument = (sql: SqlClient, domain: DomainRef): Effect.Effect<string, SqlError> =>
  Effect.map(
    sql<{
      document: string
    }>`SELECT document FROM lorebase.schema_versions WHERE domain_id = ${domain.id} ORDER BY landing DESC LIMIT 1`,
    ([version]) => version!.document
  )

export const listVersions = (
  sql: SqlClient,
  domain: DomainRef
): Effect.Effect<ReadonlyArray<SchemaVersion>, SqlError> =>
  sql<SchemaVersion>`SELECT rev, landing, model FROM lorebase.schema_versions WHERE domain_id = ${domain.id} ORDER BY landing`

export const addVersion = (
  sql: SqlClient,
  domain: Domain,
  rev: number,
  landing: number,
  text: string
): Effect.Effect<unknown, SqlError> =>
  sql`INSERT INTO lorebase.schema_versions VALUES (${rev}, ${domain.id}, ${landing}, ${text}, ${JSON.stringify(domain.model)})`

/** For a file that says the same in other words, such as with a new comment. */
export const rewordVersion = (sql: SqlClient, domain: DomainRef, text: string): Effect.Effect<unknown, SqlError> => sql`
  UPDATE lorebase.schema_versions SET document = ${text}
  WHERE domain_id = ${domain.id} AND document <> ${text}
    AND landing = (SELECT max(landing) FROM lorebase.schema_versions WHERE domain_id = ${domain.id})`
