/**
 * A Source's own row stores no Lineage: each value was set by the last version in which it differs from the one before.
 * So a sync writes a changed row once, and nothing for each value. Only a row that mixes origins lists them.
 */
import type { Setter, Shown } from "../merge/RecordState.js"
import { type Attribute, type Branch, isDerived } from "../schema/model.js"
import type { Value } from "../values/encodings.js"

/** A row that a branch showed from the landing `since`, up to but not including `until`. */
export interface Version {
  readonly branch: number
  readonly rev: number
  readonly since: number
  readonly until: number | null
  readonly endedBy: number | null
  readonly line: number | null
  readonly isRemoval: boolean
  /** By the Attribute's number. */
  readonly setBy: Readonly<Record<number, Setter>> | undefined
  /** In the order of the columns that were asked for. */
  readonly values: ReadonlyArray<Value>
}

/** The versions that a reader of the branch has seen: those of `main` up to its base, and then its own. */
export const seenFrom = ({ base, id }: Branch, versions: ReadonlyArray<Version>): Array<Version> => {
  const own = versions.filter(({ branch }) => branch === id)
  const inherited = versions
    .filter(({ branch, since }) => base !== null && branch !== id && since <= base)
    .map((version) =>
      version.until !== null && version.until <= base!
        ? version
        : { ...version, until: own[0]?.since ?? null, endedBy: own[0]?.rev ?? null }
    )
  return [...inherited, ...own.filter(({ isRemoval }) => !isRemoval)]
}

/** The Record as of a landing, with the origin of each value. `versions` is oldest first, and has the Attributes' columns. */
export const shownAt = (
  attributes: ReadonlyArray<Attribute>,
  versions: ReadonlyArray<Version>,
  landing = Infinity
): Shown | undefined => {
  let shown: Shown | undefined
  let end: number | null = null
  for (const { line, rev, setBy, since, until, values } of versions) {
    if (since > landing) break
    const before: Shown | undefined = end === since ? shown : undefined
    const setters = attributes.map((attribute, at): Setter | undefined =>
      isDerived(attribute)
        ? undefined
        : setBy !== undefined
          ? setBy[attribute.number]
          : values[at] === (before?.values[at] ?? null)
            ? before?.setters[at]
            : [rev, line]
    )
    shown = { values, setters }
    end = until
  }
  return end === null || end > landing ? shown : undefined
}
