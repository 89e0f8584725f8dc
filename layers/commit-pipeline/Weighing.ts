import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import type { StoredConflict } from "../../services/Conflicts.js"
import type { LandedRevision } from "../../services/Revisions.js"
import { labelOf } from "../../src/history/typedKey.js"
import type { Ruling } from "../../src/merge/policies.js"
import type { Setter, Shown } from "../../src/merge/RecordState.js"
import { type Conflict, type Merged, type Resolution, type Sides, threeWay } from "../../src/merge/threeWay.js"
import type { Domain } from "../../src/schema/model.js"
import { jsonWriter, type Value } from "../../src/values/encodings.js"
import type { KindWork, Store } from "./Draft.js"

export interface Case {
  readonly key: string
  readonly sides: Sides
  /** `ours` keeps our side without it counting as a local edit. */
  readonly rule: (conflict: Conflict) => Ruling | "ours" | undefined
}

export interface LocalEdit {
  readonly key: string
  readonly conflict: Conflict
  readonly oursRev: number | null
  /** Their side would remove the Record. */
  readonly removes: boolean
  /** Undefined for a Conflict that is put to a person for the first time. */
  readonly ruling: Ruling | undefined
}

/** `count` writes nothing, `preview` keeps the Conflicts, and `merge` is followed by a landing. */
export type Purpose = "count" | "preview" | "merge"

const threeValues = (
  { attributes, base, ours, theirs }: Sides,
  { position }: Conflict
): Pick<StoredConflict, "base" | "ours" | "theirs"> => {
  const member = (value: Value, at: number) =>
    value === null ? [] : [`${JSON.stringify(attributes[at]!.name)}:${jsonWriter(attributes[at]!.type)(value)}`]
  const of = (values: ReadonlyArray<Value> | undefined): Value =>
    values === undefined ? null : position === undefined ? `{${values.flatMap(member).join(",")}}` : values[position]!
  return { base: of(base), ours: of(ours?.values), theirs: of(theirs?.values) }
}

const contestedSetter = ({ isWorthKeeping, ours }: Sides, { position }: Conflict): Setter | undefined =>
  position === undefined
    ? ours?.setters.find((setter, at) => setter && isWorthKeeping(setter, at))
    : ours!.setters[position]

/** One pass over a Proposal's Records that `main` has changed too: merges each, with the rules and what people decided. */
export class Weighing {
  disputes = 0
  openConflicts = 0
  /** By the person who gave a new value. */
  readonly resolutionRevs = new Map<string, number>()
  private readonly authors = new Map<number, LandedRevision>()
  private lastNumber: number | undefined

  constructor(
    private readonly store: Store,
    private readonly domain: Domain,
    private readonly proposal: number | undefined,
    readonly purpose: Purpose
  ) {}

  /** Forgets the Conflicts that this pass did not find. */
  finish(): Effect.Effect<void, SqlError> {
    const { domain, lastNumber = 0, proposal, purpose, store } = this
    return purpose === "count"
      ? Effect.void
      : Effect.flatMap(store.revisions.newestLanding(domain), (landing) =>
          store.conflicts.finishWeighing(proposal!, landing, lastNumber)
        )
  }

  /** Gives the Revisions, by id, that set the Records' values, and those in `more`. */
  authorsOf(
    records: ReadonlyArray<Shown | undefined>,
    ...more: ReadonlyArray<number>
  ): Effect.Effect<ReadonlyMap<number, LandedRevision>, SqlError> {
    const unknown = new Set(more)
    for (const record of records) {
      for (const setter of record?.setters ?? []) if (setter && !this.authors.has(setter[0])) unknown.add(setter[0])
    }
    return Effect.map(this.store.revisions.describe([...unknown]), (found) => {
      for (const [rev, author] of found) this.authors.set(rev, author)
      return this.authors
    })
  }

  merge(
    { kind }: KindWork,
    cases: ReadonlyArray<Case>
  ): Effect.Effect<{ readonly merged: Array<Merged>; readonly edits: Array<LocalEdit> }, SqlError> {
    return Effect.gen(this, function* () {
      const { proposal, purpose, resolutionRevs, store } = this
      const earlier =
        proposal === undefined
          ? []
          : yield* store.conflicts.under(
              proposal,
              kind.number,
              cases.map(({ key }) => key)
            )
      this.lastNumber ??= proposal === undefined ? 0 : yield* store.conflicts.lastNumber(proposal)
      for (const { resolver, take } of earlier) {
        if (purpose === "merge" && take === "value" && !resolutionRevs.has(resolver!)) {
          resolutionRevs.set(
            resolver!,
            yield* store.revisions.open(this.domain, { origin: "merge_resolution", actor: resolver! })
          )
        }
      }

      const known = new Map(earlier.map((conflict) => [`${conflict.attribute} ${conflict.key}`, conflict]))
      const [found, edits] = [new Array<StoredConflict>(), new Array<LocalEdit>()]
      const resolve = ({ key, rule, sides }: Case, conflict: Conflict): Resolution | undefined => {
        const ruling = rule(conflict)
        if (ruling === "ours") return ruling
        this.disputes++
        const oursRev = contestedSetter(sides, conflict)?.[0] ?? null
        const edit = { key, conflict, oursRev, removes: sides.theirs === undefined }
        if (ruling !== undefined) {
          if (purpose === "merge") edits.push({ ...edit, ruling })
          return ruling.side
        }
        const attribute = conflict.position === undefined ? 0 : kind.attributes[conflict.position]!.number
        const values = threeValues(sides, conflict)
        const before = known.get(`${attribute} ${key}`)
        // A decision holds for as long as both of its values do.
        const holds = before !== undefined && before.ours === values.ours && before.theirs === values.theirs
        const { resolver, take, value } = holds ? before : { take: null, value: null, resolver: null }
        const label = labelOf(kind, (sides.ours ?? sides.theirs)!.values)
        const number = before?.number ?? ++this.lastNumber!
        found.push({
          number,
          type: conflict.type,
          kind: kind.number,
          key,
          label,
          attribute,
          ...values,
          ours_rev: oursRev,
          take,
          value,
          resolver
        })
        if (!holds) edits.push({ ...edit, ruling: undefined })
        if (take === null) this.openConflicts++
        return take === "value" ? { value, setter: [resolutionRevs.get(resolver!) ?? 0, null] } : (take ?? undefined)
      }
      const merged = cases.map((one) => threeWay(one.sides, (conflict) => resolve(one, conflict)))
      if (purpose === "count") return { merged, edits: [] }
      // The Conflicts of a Record that lands are over.
      const waiting = new Set(cases.filter((_, index) => merged[index]!.open.length > 0).map(({ key }) => key))
      yield* store.conflicts.save(proposal!, purpose === "merge" ? found.filter(({ key }) => waiting.has(key)) : found)
      return { merged, edits: edits.filter(({ key, ruling }) => ruling === undefined || !waiting.has(key)) }
    })
  }
}
