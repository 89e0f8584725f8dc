import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { seenFrom, shownAt } from "../../src/history/versions.js"
import { personSides } from "../../src/merge/personSides.js"
import { rankValues } from "../../src/merge/policies.js"
import { isSameRecord, type Setter } from "../../src/merge/RecordState.js"
import { type Branch, type Domain, mainOf } from "../../src/schema/model.js"
import { ownRows } from "../../src/store/reads.js"
import { type KindDraft, type KindWork, type Store, workOn } from "./Draft.js"
import { keysOf, loadVersions, writeComposed } from "./states.js"
import { type Case, Weighing } from "./Weighing.js"

const mergeKeys = Effect.fnUntraced(function* (
  work: KindWork,
  branch: Branch,
  weighing: Weighing,
  keys: ReadonlyArray<string>
) {
  const { domain, kind } = work
  const { attributes } = kind
  const records = (yield* loadVersions(work, branch, keys)).map((versions) => {
    const onMain = seenFrom(mainOf(domain), versions)
    return {
      base: shownAt(attributes, onMain, branch.base!),
      ours: shownAt(attributes, onMain),
      theirs: shownAt(attributes, seenFrom(branch, versions))
    }
  })
  const authors = yield* weighing.authorsOf(records.flatMap(({ ours, theirs }) => [ours, theirs]))
  const authorOf = (setter: Setter | undefined) => setter && authors.get(setter[0])
  const cases = records.map((record, index): Case => ({
    key: keys[index]!,
    sides: personSides(attributes, record),
    rule: ({ position }) =>
      position === undefined
        ? undefined
        : rankValues(domain.model, authorOf(record.ours!.setters[position]), authorOf(record.theirs!.setters[position]))
  }))
  const { merged } = yield* weighing.merge(work, cases)
  return merged.flatMap(({ record }, index) =>
    isSameRecord(record, records[index]!.ours) ? [] : [{ key: keys[index]!, record }]
  )
})

/** Merges what the branch changed since its base with `main`. With an actor, the net difference is staged in their name. */
export const weighBranch = (
  store: Store,
  domain: Domain,
  branch: Branch,
  proposal: number,
  actor: string | undefined
): Effect.Effect<{ readonly weighing: Weighing; readonly drafts: Array<KindDraft> }, SqlError> =>
  Effect.gen(function* () {
    const weighing = new Weighing(store, domain, proposal, actor === undefined ? "preview" : "merge")
    const drafts: Array<KindDraft> = []
    for (const work of yield* editedKinds(store, domain, branch)) {
      const draft = yield* Effect.cached(
        Effect.suspend(() =>
          store.revisions.open(domain, { origin: "operation", actor: actor!, kind: work.kind.number })
        ).pipe(
          Effect.map((rev) => ({ ...work, rev })),
          Effect.tap((opened) => drafts.push(opened))
        )
      )
      yield* Stream.runForEach(
        keysOf(work, `SELECT key FROM (${ownRows(domain, work.kind, branch)}) own ORDER BY key`),
        (keys) =>
          Effect.flatMap(mergeKeys(work, branch, weighing, keys), (rows) =>
            actor === undefined || rows.length === 0
              ? Effect.void
              : Effect.flatMap(draft, (opened) => writeComposed(opened, domain.mainBranch, rows))
          )
      )
    }
    yield* weighing.finish()
    return { weighing, drafts }
  })

export const editedKinds = (store: Store, domain: Domain, branch: Branch): Effect.Effect<Array<KindWork>, SqlError> =>
  Effect.map(store.revisions.landedBy({ branch: branch.id, base: branch.base! }), (edits) =>
    domain.model.kinds
      .filter(({ number }) => edits.some(({ kind }) => kind === number))
      .map((kind) => workOn(store, domain, kind))
  )
