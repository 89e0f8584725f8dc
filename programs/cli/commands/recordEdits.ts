import * as Args from "@effect/cli/Args"
import * as Command from "@effect/cli/Command"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Corrections } from "../../../services/Corrections.js"
import { SourceReader } from "../../../services/SourceReader.js"
import { ExistingStore } from "../environment.js"
import { namedInput, readerOf } from "../namedInput.js"
import { actor, argument, assignmentArguments, branch, domain, dryRun, json, key, kind } from "../options.js"
import { printEdited } from "../views/edited.js"

const ofRecord = { domain, kind, key, branch, actor, json }

const set = Command.make(
  "set",
  { ...ofRecord, values: assignmentArguments("An Attribute's new value. NAME= makes it absent.") },
  (options) =>
    Effect.gen(function* () {
      yield* printEdited(yield* (yield* Corrections).set(options, options.values), options)
    }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Correct a Record's values, or add the Record."))

const remove = Command.make("delete", ofRecord, (options) =>
  Effect.gen(function* () {
    yield* printEdited(yield* (yield* Corrections).delete(options), options)
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Delete a Record. Later syncs leave it deleted."))

const reset = Command.make(
  "reset",
  { ...ofRecord, names: Args.repeated(argument("NAME", "An Attribute. By default all that a Source maps.")) },
  (options) =>
    Effect.gen(function* () {
      yield* printEdited(yield* (yield* Corrections).reset(options, options.names), options)
    }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Drop corrections, so that the Source's values show again."))

const importConfig = {
  domain,
  kind,
  file: argument("FILE", "A CSV file, as from records list --for-edit."),
  branch,
  dryRun,
  actor,
  json
}

const importFile = Command.make("import", importConfig, (options) =>
  Effect.gen(function* () {
    const named = yield* namedInput({ path: options.file })
    const reader = Context.get(yield* Layer.build(readerOf(named)), SourceReader)
    const input = yield* reader.open({ source: { ...named.source, exact_text: false } })
    yield* printEdited(yield* (yield* Corrections).import(options, input), options)
  }).pipe(Effect.scoped, Effect.provide(ExistingStore))
).pipe(Command.withDescription("Correct Records in bulk."))

export const recordEdits = [set, remove, reset, importFile] as const
