/** The one three-way merge. Syncs, Proposals and reverts differ only in what they give it. */
import { mergeLinkSets } from "../schema/links.js"
import { type Attribute, isDerived } from "../schema/model.js"
import type { Value } from "../values/encodings.js"
import { emptyRecord, isFromFile, type Setter, type Shown, withValue } from "./RecordState.js"

/** `DV1`: both sides changed a value. `DV2`: one deleted the Record, the other changed it. `DV3`: both added it. */
export type ConflictType = "DV1" | "DV2" | "DV3"

export interface Conflict {
  readonly type: ConflictType
  /** The Attribute's position. Undefined for `DV2`, which is about the whole Record. */
  readonly position: number | undefined
}

export type Resolution = "ours" | "theirs" | { readonly value: Value; readonly setter: Setter }

export interface Sides {
  readonly attributes: ReadonlyArray<Attribute>
  /** What their side had before. */
  readonly base: ReadonlyArray<Value> | undefined
  readonly ours: Shown | undefined
  readonly theirs: Shown | undefined
  /** What a Record that we deleted comes back with, outside the scope. */
  readonly others?: Shown | undefined
  /** The positions of the Attributes that their side has a say in. */
  readonly scope: ReadonlyArray<number>
  /** Whether our value is their side's own, or untouched, and so may be replaced unasked. */
  readonly isTheirs: (setter: Setter, position: number) => boolean
  /** Whether our value is worth asking about before the Record is removed. */
  readonly isWorthKeeping: (setter: Setter, position: number) => boolean
}

export interface Merged {
  readonly record: Shown | undefined
  /** Those that `resolve` left open. While there is one, the Record must not land. */
  readonly open: ReadonlyArray<Conflict>
}

export const threeWay = (sides: Sides, resolve: (conflict: Conflict) => Resolution | undefined): Merged => {
  const { base, isTheirs, isWorthKeeping, ours, theirs } = sides
  // Derived values follow from the merged Record when it lands.
  const scope = sides.scope.filter((position) => !isDerived(sides.attributes[position]!))
  const wholeRecord = (ifTheirs: Shown | undefined): Merged => {
    const conflict = { type: "DV2", position: undefined } as const
    const resolution = resolve(conflict)
    return { record: resolution === "theirs" ? ifTheirs : ours, open: resolution === undefined ? [conflict] : [] }
  }
  const take = (record: Shown, position: number): Shown =>
    withValue(record, position, theirs!.values[position]!, theirs!.setters[position])

  if (theirs === undefined) {
    if (base === undefined || ours === undefined) return { record: ours, open: [] }
    return ours.setters.some((setter, position) => setter && isWorthKeeping(setter, position))
      ? wholeRecord(undefined)
      : { record: undefined, open: [] }
  }

  // Theirs is compared with the base, not with ours: that is what lets a correction outlive a sync.
  const changed = scope.filter((position) => theirs.values[position] !== (base?.[position] ?? null))
  if (ours === undefined) {
    const added = scope
      .filter((position) => theirs.values[position] !== null)
      .reduce(take, sides.others ?? emptyRecord(theirs.values.length))
    return base === undefined
      ? { record: added, open: [] }
      : changed.length === 0
        ? { record: ours, open: [] }
        : wholeRecord(added)
  }

  let record = ours
  const open: Array<Conflict> = []
  for (const position of base === undefined ? scope : changed) {
    if (theirs.values[position] === ours.values[position]) continue
    const setter = ours.setters[position]
    const { link } = sides.attributes[position]!
    if (setter === undefined || isTheirs(setter, position)) record = take(record, position)
    else if (link?.isSet) {
      // Sets of Links never conflict. A person stays the setter, so that a Source's next change is merged in too.
      const merged = mergeLinkSets(link, base?.[position] ?? null, ours.values[position]!, theirs.values[position]!)
      const theirSetter = theirs.setters[position]
      record = withValue(
        record,
        position,
        merged,
        theirSetter !== undefined && !isFromFile(theirSetter) ? theirSetter : setter
      )
    }
    // A newcomer that has no value does not contradict one.
    else if (changed.includes(position)) {
      const conflict = { type: base === undefined ? "DV3" : "DV1", position } as const
      const resolution = resolve(conflict)
      if (resolution === undefined) open.push(conflict)
      else if (resolution === "theirs") record = take(record, position)
      else if (resolution !== "ours") record = withValue(record, position, resolution.value, resolution.setter)
    }
  }
  return { record, open }
}
