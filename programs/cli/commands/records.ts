import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Audit } from "../../../services/Audit.js"
import { type RecordQuery, Records } from "../../../services/Records.js"
import { REVISION_COLUMN } from "../../../src/merge/importedRows.js"
import { isVault } from "../../../src/schema/model.js"
import { group } from "../commandTree.js"
import { ExistingStore } from "../environment.js"
import { printJson } from "../json.js"
import { actor, at, branch, domain, flag, format, json, key, kind, limit } from "../options.js"
import { isTerminal, print, warn } from "../output.js"
import { lensFor, reveal } from "../reveal.js"
import { table } from "../table.js"
import { blameJson, blameLines, historyJson, historyLines, jsonThrough } from "../views/record.js"
import { printRows } from "../views/rows.js"
import { recordEdits } from "./recordEdits.js"

const ROWS_ON_TERMINAL = 50

const ofKind = { domain, kind, at, branch, reveal, actor, json }
const ofRecord = { ...ofKind, key }

/** A key can be personal, so the audit entry has its HMAC. */
const lensOn = Effect.fnUntraced(function* (verb: string, query: Parameters<typeof lensFor>[0] & RecordQuery) {
  const key = query.reveal ? (yield* (yield* Audit).keyHasher)(query.key) : undefined
  return yield* lensFor(query, { command: `records ${verb}`, kind: query.kind, key })
})

const listConfig = {
  ...ofKind,
  format,
  limit: limit("The most Records to print."),
  forEdit: flag("for-edit", "Add the column _revision, for records import.")
}

const list = Command.make("list", listConfig, ({ forEdit, format, json, ...query }) =>
  Effect.gen(function* () {
    const chosen = json ? "json" : (format ?? (forEdit ? "csv" : "table"))
    const isGlance = isTerminal && chosen === "table" && query.limit === undefined
    const lens = yield* lensFor(query, { command: "records list", kind: query.kind })
    const count = yield* (yield* Records).list(
      isGlance ? { ...query, limit: ROWS_ON_TERMINAL } : query,
      ({ attributes, revision }, batches) => {
        const named = attributes.map((attribute) => ({ name: attribute.name, type: lens.type(attribute) }))
        const columns = forEdit ? [...named, { name: REVISION_COLUMN, type: { name: "integer" } as const }] : named
        const shown = attributes.some(isVault)
          ? Stream.map(batches, (rows) => rows.map((row) => row.map((value, at) => lens.value(attributes[at]!, value))))
          : batches
        return printRows(
          chosen,
          Stream.map(shown, (rows) => ({
            columns,
            rows: forEdit ? rows.map((row) => [...row, String(revision)]) : rows
          }))
        )
      }
    )
    if (isGlance && count === ROWS_ON_TERMINAL) {
      yield* warn(`These are the first ${count} Records. For more, use --limit N or --format csv.`)
    }
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Print a Kind's Records in key order."))

const get = Command.make("get", ofRecord, ({ json, ...query }) =>
  Effect.gen(function* () {
    const { attributes, values } = yield* (yield* Records).get(query)
    const lens = yield* lensOn("get", query)
    yield* json
      ? printJson(
          Object.fromEntries(attributes.map((one, index) => [one.name, jsonThrough(lens, one, values[index]!)]))
        )
      : print(
          table(
            ["attribute", "value"],
            attributes.map((one, index) => [one.name, lens.value(one, values[index]!)])
          )
        )
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Print one Record."))

const history = Command.make("history", ofRecord, ({ json, ...query }) =>
  Effect.gen(function* () {
    const entries = yield* (yield* Records).history(query)
    const lens = yield* lensOn("history", query)
    yield* json ? printJson(historyJson(entries, lens)) : print(historyLines(entries, lens))
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Print every change to a Record, oldest first."))

const blame = Command.make("blame", ofRecord, ({ json, ...query }) =>
  Effect.gen(function* () {
    const values = yield* (yield* Records).blame(query)
    const lens = yield* lensOn("blame", query)
    yield* json ? printJson(blameJson(values, lens)) : print(blameLines(values, lens))
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Print where each of a Record's values came from."))

export const records = group("records", "Read and correct Records.", [list, get, history, blame, ...recordEdits])
