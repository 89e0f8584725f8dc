/** What users have built on one of a Domain's views, and how it is carried over to a replacement. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { SchemaRefused } from "../../services/Catalog.js"
import { sqlStateOf } from "../../services/Database.js"
import { messageOf } from "../../src/text/phrases.js"

export interface Dependent {
  readonly name: string
  /** Defines a plain view again, in place. Null for anything else, such as a materialized view or a function. */
  readonly statement: string | null
}

const breaking = (dependent: string, view: string, why = ""): SchemaRefused =>
  new SchemaRefused({ reasons: [`The change to ${view} would break ${dependent}${why}. Change or drop that first.`] })

export const dependentsOf = (
  sql: SqlClient,
  view: string
): Effect.Effect<ReadonlyArray<Dependent>, SqlError> => sql<Dependent>`
  SELECT DISTINCT
    coalesce(quote_ident(n.nspname) || '.' || quote_ident(c.relname), pg_describe_object(d.classid, d.objid, d.objsubid)) AS name,
    CASE WHEN c.relkind = 'v' THEN
      format('CREATE OR REPLACE VIEW %I.%I %s AS %s', n.nspname, c.relname,
        'WITH (' || array_to_string(c.reloptions, ', ') || ')', pg_get_viewdef(c.oid))
    END AS statement
  FROM pg_depend d
  LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
  LEFT JOIN pg_class c ON c.oid = r.ev_class
  LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = to_regclass(${view}) AND d.deptype = 'n'
    AND r.ev_class IS DISTINCT FROM d.refobjid`

/** Points each dependent view at what now has the view's name. It keeps its own grants and dependents. */
export const rebind = (
  sql: SqlClient,
  view: string,
  dependents: ReadonlyArray<Dependent>
): Effect.Effect<void, SchemaRefused | SqlError> =>
  Effect.forEach(
    dependents,
    ({ name, statement }): Effect.Effect<unknown, SchemaRefused | SqlError> =>
      statement === null
        ? breaking(name, view)
        : // Class 42 holds the errors of a query that no longer fits, and of missing rights.
          Effect.mapError(sql.unsafe(statement), (error) =>
            String(sqlStateOf(error)).startsWith("42") ? breaking(name, view, ` (${messageOf(error.cause)})`) : error
          ),
    { discard: true }
  )

export const refuseIfDependedOn = (sql: SqlClient, view: string): Effect.Effect<void, SchemaRefused | SqlError> =>
  Effect.flatMap(dependentsOf(sql, view), ([first]) => (first === undefined ? Effect.void : breaking(first.name, view)))

/** Gives `to` the grants of `from`, on the whole view and on the columns that both have. */
export const copyGrants = (sql: SqlClient, from: string, to: string): Effect.Effect<void, SqlError> =>
  Effect.flatMap(
    sql<{ statement: string }>`
      SELECT format('GRANT %s %s ON %s TO %s %s', privilege_type, '(' || quote_ident(name) || ')', ${to}::text,
        CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
        CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END) AS statement
      FROM (
        SELECT NULL::name AS name, coalesce(relacl, acldefault('r', relowner)) AS acl FROM pg_class WHERE oid = to_regclass(${from})
        UNION ALL
        SELECT attname, attacl FROM pg_attribute
        WHERE attrelid = to_regclass(${from}) AND attname IN (SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(${to}))
      ) granted, aclexplode(acl)`,
    (grants) => Effect.forEach(grants, ({ statement }) => sql.unsafe(statement), { discard: true })
  )
