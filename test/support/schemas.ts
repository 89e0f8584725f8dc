import * as Either from "effect/Either"
import { stringify } from "yaml"
import { checkSchema } from "../../src/schema/check.js"
import { evolve } from "../../src/schema/evolve.js"

/**
 * A Domain with the Kind Item and the Source feed, which reads each Attribute from the column of its name in items.csv.
 * An Attribute is a type, or a definition that may carry its `mapping`; `mapping: null` leaves it unmapped.
 */
export const itemSchema = (
  domain,
  attributes,
  { key = [Object.keys(attributes)[0]], kind = {}, kindName = "Item", source = {}, rival, extra } = {}
) => {
  const entries = Object.entries(attributes).map(([name, given]) => {
    const { mapping, ...definition } = typeof given === "string" ? { type: given } : given
    return { name, definition, mapping }
  })
  const mapped = entries.filter(
    ({ mapping, name }) => mapping !== null && (mapping !== undefined || !key.includes(name))
  )
  const document = {
    ...extra,
    domain: { id: domain },
    kinds: {
      [kindName]: {
        id: "item",
        primary_key: key,
        attributes: Object.fromEntries(entries.map(({ definition, name }) => [name, definition])),
        ...kind
      }
    },
    sources: {
      feed: {
        type: "csv",
        path: "items.csv",
        target_kind: kindName,
        key_mapping: key,
        attribute_mapping: Object.fromEntries(mapped.map(({ mapping, name }) => [name, { column: name, ...mapping }])),
        target_branch_policy: { merge_policy: "auto_clean_records" },
        ...source
      }
    }
  }
  // A second Source like the first, which reads rival.csv.
  if (rival) document.sources.rival = { ...document.sources.feed, path: "rival.csv", ...rival }
  return stringify(document, { aliasDuplicateObjects: false })
}

export const modelOf = (text, previous) =>
  evolve(previous, Either.getOrThrowWith(checkSchema("schema.yaml", text), (error) => error).document)

export const lines = (...rows) => rows.map((row) => `${row}\n`).join("")

/** A file of `count` rows under the header `code,name`. */
export const numbered = (count, name = (row) => `name ${row}`) =>
  lines("code,name") +
  Array.from({ length: count }, (_, row) => `k${String(row).padStart(6, "0")},${name(row)}\n`).join("")
