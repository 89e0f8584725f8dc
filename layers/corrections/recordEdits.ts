import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Corrections, type Edited, type RecordEdit } from "../../services/Corrections.js"
import { storedKey, typedKeyParts } from "../../src/history/typedKey.js"
import { corrected, positionNamed, restored, typedValue } from "../../src/merge/corrections.js"
import type { RecordState, Shown } from "../../src/merge/RecordState.js"
import { findRelation, linkValue, targetsIn } from "../../src/schema/links.js"
import { findKind, type NotFound } from "../../src/schema/lookup.js"
import type { Domain, Kind } from "../../src/schema/model.js"
import { quoted } from "../../src/text/phrases.js"
import type { Sealer } from "../../src/vault/values.js"
import { type Editing, editing, type EditingNeeds, orRefuse } from "./editing.js"

type Change = (
  context: Editing & { readonly state: RecordState; readonly parts: ReadonlyArray<string>; readonly seal: Sealer }
) => Either.Either<Shown | undefined, string>

/** A key that exists as it was typed is meant so. Any other is NFC, as a Source would write it. */
const editOne = (
  edit: Omit<RecordEdit, "kind">,
  kindIn: (domain: Domain) => Either.Either<Kind, NotFound>,
  operation: string,
  change: Change,
  assigned: ReadonlyArray<string> = []
) =>
  editing(edit, kindIn, { operation }, (context) =>
    Effect.gen(function* () {
      const typed = yield* typedKeyParts(context.kind, edit.key)
      const [exact] = yield* context.states([storedKey(context.kind, typed)])
      const parts =
        exact!.shown !== undefined || exact!.written.size > 0 ? typed : typed.map((part) => part.normalize("NFC"))
      const key = storedKey(context.kind, parts)
      const [state] = key === exact!.key ? [exact] : yield* context.states([key])
      const seal = yield* context.sealer(context.kind.attributes.filter(({ name }) => assigned.includes(name)))
      yield* context.save([[state!, yield* orRefuse(change({ ...context, state: state!, parts, seal }))]])
    })
  )

const missing = (kind: Kind, key: string) => Either.left(`${kind.name} has no Record ${quoted(key)}. Check the key.`)

const named = (edit: RecordEdit) => (domain: Domain) => findKind(domain, edit.kind)

type Service = typeof Corrections.Service

type RecordEdits = {
  readonly [Name in "set" | "delete" | "reset" | "link"]: (
    ...args: Parameters<Service[Name]>
  ) => Effect.Effect<Edited, Effect.Effect.Error<ReturnType<Service[Name]>>, EditingNeeds>
}

export const recordEdits: RecordEdits = {
  set: (edit, values) =>
    editOne(
      edit,
      named(edit),
      "set",
      ({ kind, parts, rev, seal, state }) =>
        Either.all(
          values.map(([name, text]) =>
            Either.flatMap(positionNamed(kind, name), (position) =>
              Either.map(typedValue(kind.attributes[position]!, text, seal), (value) => [position, value] as const)
            )
          )
        ).pipe(Either.flatMap((assignments) => corrected(kind, state.shown, parts, new Map(assignments), [rev, null]))),
      values.map(([name]) => name)
    ),

  delete: (edit) =>
    editOne(edit, named(edit), "delete", ({ kind, state }) =>
      state.shown === undefined ? missing(kind, edit.key) : Either.right(undefined)
    ),

  reset: (edit, names) =>
    editOne(edit, named(edit), "reset", ({ domain, kind, state }) =>
      state.shown === undefined && state.written.size === 0
        ? missing(kind, edit.key)
        : Either.flatMap(Either.all(names.map((name) => positionNamed(kind, name))), (positions) =>
            restored(domain.model, kind, state, names.length === 0 || state.shown === undefined ? undefined : positions)
          )
    ),

  link: (edit, action) =>
    editOne(
      { ...edit, key: edit.from },
      (domain) => Either.map(findRelation(domain, edit.relation), ({ from }) => from),
      `link.${action}`,
      ({ domain, kind, parts, rev, seal, state }) => {
        const { attribute, link } = Either.getOrThrow(findRelation(domain, edit.relation))
        if (state.shown === undefined) return missing(kind, edit.from)
        const position = kind.attributes.indexOf(attribute)
        const targets = targetsIn(link, state.shown.values[position]!)
        return Either.flatMap(
          typedValue({ ...attribute, name: link.toKind, type: link.keyType }, edit.to, seal),
          (target) => {
            if (target === null || (action === "remove" && !targets.includes(target))) {
              return Either.left(
                `There is no Link ${link.relation} from ${quoted(edit.from)} to ${quoted(edit.to)}. See links list.`
              )
            }
            const next = action === "add" ? [...targets, target] : targets.filter((other) => other !== target)
            return corrected(kind, state.shown, parts, new Map([[position, linkValue(link, next)]]), [rev, null])
          }
        )
      }
    )
}
