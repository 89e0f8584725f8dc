/** What a new schema would mean for the Records that exist. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { type Attribute, type Domain, isDerived, keyAttributes, type Kind, sameMember } from "../../src/schema/model.js"
import { hasOrderedIndex, isNotPending, type KindTables, tablesOf, uniqueValue } from "../../src/store/tables.js"
import { counted } from "../../src/text/phrases.js"
import { MAX_INDEXED_BYTES } from "../../src/values/keys.js"
import type { KindChange } from "./KindChange.js"

const RENAME_HINT = "A rename keeps the id; without one, add it and apply that first."

/** The rows whose values someone would miss: those of people's branches too. */
export const IS_SHOWN_ANYWHERE = `r.shown AND NOT r.dead AND ${isNotPending("r")}
  AND (r.branch IN (SELECT id FROM lorebase.branches WHERE deleted_at IS NOT NULL)) IS FALSE`

const aggregate = (
  sql: SqlClient,
  { live }: KindTables,
  expression: string,
  condition: string
): Effect.Effect<number, SqlError> =>
  Effect.map(
    sql.unsafe<{ count: number }>(`SELECT ${expression} AS count FROM ${live} r WHERE ${condition} GROUP BY ()`),
    ([row]) => row!.count
  )

/** The sentence for each Attribute whose count is not zero. */
const findings = (
  change: KindChange,
  attributes: ReadonlyArray<Attribute>,
  expression: (attribute: Attribute) => string,
  sentence: (subject: string, count: number) => string,
  condition = change.isCurrent("r")
): Effect.Effect<Array<string>, SqlError> =>
  Effect.forEach(attributes, (attribute) =>
    Effect.map(aggregate(change.sql, change, expression(attribute), condition), (count) =>
      count === 0 ? [] : [sentence(`${change.kind.name}.${attribute.name}`, count)]
    )
  ).pipe(Effect.map((sentences) => sentences.flat()))

export const lossFromDroppedKind = (
  sql: SqlClient,
  domain: Domain,
  kind: Kind
): Effect.Effect<Array<string>, SqlError> =>
  Effect.map(aggregate(sql, tablesOf(domain, kind), "count(*)", IS_SHOWN_ANYWHERE), (count) =>
    count === 0 ? [] : [`Dropping ${kind.name} drops ${counted(count, "Record")}. ${RENAME_HINT}`]
  )

export const lossFromDroppedAttributes = (change: KindChange): Effect.Effect<Array<string>, SqlError> =>
  findings(
    change,
    change.earlier.attributes.filter((attribute) => {
      const after = sameMember(change.kind.attributes, attribute)
      return after === undefined || (isDerived(after) && !isDerived(attribute))
    }),
    ({ column }) => `count(${column})`,
    (subject, count) => `Dropping ${subject} drops ${counted(count, "value")}. ${RENAME_HINT}`,
    IS_SHOWN_ANYWHERE
  )

export const changesKey = ({ earlier, kind }: KindChange): boolean =>
  String(keyAttributes(earlier).map(({ number }) => number)) !== String(keyAttributes(kind).map(({ number }) => number))

/** Call it once the new columns are filled. */
export const brokenConstraints = (change: KindChange): Effect.Effect<Array<string>, SqlError> => {
  const newly = (option: "required" | "unique") =>
    change.kind.attributes.filter((attribute) => {
      const before = sameMember(change.earlier.attributes, attribute)
      return attribute.definition[option] && !(before?.definition[option] && before.column === attribute.column)
    })
  const newlyIndexed = change.kind.attributes.filter((attribute) => {
    const before = sameMember(change.earlier.attributes, attribute)
    return hasOrderedIndex(attribute) && !(before && hasOrderedIndex(before) && before.column === attribute.column)
  })
  return Effect.all([
    findings(
      change,
      newly("required"),
      ({ column }) => `count(*) - count(${column})`,
      (subject, count) =>
        `${subject} cannot be required: it has no value in ${counted(count, "Record")}. Sync the values in first.`
    ),
    findings(
      change,
      newly("unique"),
      (attribute) =>
        `(SELECT count(value) - count(DISTINCT value) FROM (SELECT ${uniqueValue(attribute, "c")} AS value FROM ${change.live} c WHERE ${change.isCurrent("c")}) held)`,
      (subject, count) =>
        `${subject} cannot be unique: it repeats an earlier value in ${counted(count, "Record")}. Fix them first.`
    ),
    findings(
      change,
      newlyIndexed,
      ({ column }) => `count(*) FILTER (WHERE octet_length(${column}::text) > ${MAX_INDEXED_BYTES})`,
      (subject, count) =>
        `${subject} cannot be indexed: it is longer than ${MAX_INDEXED_BYTES} bytes in ${counted(count, "Record")}. Make it a text.`
    )
  ]).pipe(Effect.map((reasons) => reasons.flat()))
}
