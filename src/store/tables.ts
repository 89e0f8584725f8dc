/** The names and conditions that every reader and writer of a Kind's tables shares. See docs/storage.md. */
import type { Attribute, Domain, Kind } from "../schema/model.js"
import { sqlSelector, sqlType } from "../values/encodings.js"

export const quoteIdentifier = (name: string): string => `"${name.replaceAll('"', '""')}"`

export interface KindTables {
  /** Current rows, and staged ones. */
  readonly live: string
  /** Replaced and removed rows. */
  readonly past: string
  /** Some branches' own copies of their bases. */
  readonly copies: string
  /** Starts the names of the indexes on `live`. */
  readonly indexPrefix: string
  readonly mainBranch: number
  /** The condition under which a row of `live`, by its alias, is a Record that readers of `main` see. */
  readonly isCurrent: (alias: string) => string
  /** The same for any landed row of a branch, by default `main`: hidden ones and removals too. */
  readonly isLanded: (alias: string, branch?: number) => string
}

// IS FALSE keeps this a hashed filter. As an anti-join on a column of few values, planners expect no rows to pass.
export const isNotPending = (row: string): string => `(${row}.rev IN (SELECT rev FROM lorebase.pending)) IS FALSE`

export const tablesOf = (domain: Pick<Domain, "id" | "mainBranch">, kind: Pick<Kind, "number">): KindTables => {
  const isLanded = (row: string, branch = domain.mainBranch): string =>
    `${row}.branch = ${branch} AND ${isNotPending(row)}`
  return {
    live: `lorebase.live_${domain.id}_${kind.number}`,
    past: `lorebase.past_${domain.id}_${kind.number}`,
    copies: `lorebase.copies_${domain.id}_${kind.number}`,
    indexPrefix: `live_${domain.id}_${kind.number}`,
    mainBranch: domain.mainBranch,
    isLanded,
    isCurrent: (row) => `${row}.shown AND NOT ${row}.dead AND ${isLanded(row)}`
  }
}

export const selectList = (attributes: ReadonlyArray<Attribute>, alias: string): string =>
  attributes.map(({ column, type }) => sqlSelector(type, `${alias}.${column}`)).join(", ")

export const columnDefinition = ({ column, type }: Attribute): string => `${column} ${sqlType(type)}`

/** The column as it is compared. To Postgres a month equals 30 days, and the JSON number 1.0 equals 1. */
export const comparable = ({ column, type }: Attribute, alias: string): string =>
  /^(interval|jsonb)/.test(sqlType(type)) ? `${alias}.${column}::text` : `${alias}.${column}`

/** What must differ between Records for a unique Attribute: its value, or each of a set of Links. */
export const uniqueValue = ({ column, link }: Attribute, alias: string): string =>
  link?.isSet ? `unnest(${alias}.${column})` : `${alias}.${column}`

export const hasIndex = ({ definition, link }: Attribute): boolean =>
  (definition.indexed || definition.unique) && !link?.isSet

/** Values of any length get a hash index, since a B-tree limits the size of an entry. */
export const hasOrderedIndex = (attribute: Attribute): boolean =>
  hasIndex(attribute) && !["text", "json", "array"].includes(attribute.type.name)
