import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Records } from "../../../services/Records.js"
import { REVISION_COLUMN } from "../../../src/merge/importedRows.js"
import { group } from "../commandTree.js"
import { ExistingStore } from "../environment.js"
import { jsonValue, printJson } from "../json.js"
import { at, branch, domain, flag, format, json, key, kind, limit } from "../options.js"
import { isTerminal, print, warn } from "../output.js"
import { table } from "../table.js"
import { blameJson, blameLines, historyJson, historyLines } from "../views/record.js"
import { printRows } from "../views/rows.js"
import { recordEdits } from "./recordEdits.js"

const ROWS_ON_TERMINAL = 50

const ofKind = { domain, kind, at, branch, json }
const ofRecord = { ...ofKind, key }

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
    const count = yield* (yield* Records).list(
      isGlance ? { ...query, limit: ROWS_ON_TERMINAL } : query,
      ({ attributes, revision }, batches) => {
        const columns = forEdit
          ? [...attributes, { name: REVISION_COLUMN, type: { name: "integer" } as const }]
          : attributes
        return printRows(
          chosen,
          Stream.map(batches, (rows) => ({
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
    yield* json
      ? printJson(
          Object.fromEntries(attributes.map(({ name, type }, index) => [name, jsonValue(type, values[index]!)]))
        )
      : print(
          table(
            ["attribute", "value"],
            attributes.map(({ name }, index) => [name, values[index]!])
          )
        )
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Print one Record."))

const history = Command.make("history", ofRecord, ({ json, ...query }) =>
  Effect.gen(function* () {
    const entries = yield* (yield* Records).history(query)
    yield* json ? printJson(historyJson(entries)) : print(historyLines(entries))
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Print every change to a Record, oldest first."))

const blame = Command.make("blame", ofRecord, ({ json, ...query }) =>
  Effect.gen(function* () {
    const values = yield* (yield* Records).blame(query)
    yield* json ? printJson(blameJson(values)) : print(blameLines(values))
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Print where each of a Record's values came from."))

export const records = group("records", "Read and correct Records.", [list, get, history, blame, ...recordEdits])
