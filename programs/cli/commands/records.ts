import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Records } from "../../../services/Records.js"
import { group } from "../commandTree.js"
import { ExistingStore } from "../environment.js"
import { jsonValue, printJson } from "../json.js"
import { argument, domain, format, json, limit, optionalText } from "../options.js"
import { isTerminal, print, warn } from "../output.js"
import { table } from "../table.js"
import { blameJson, blameLines, historyJson, historyLines } from "../views/record.js"
import { printRows } from "../views/rows.js"

const ROWS_ON_TERMINAL = 50

const ofKind = {
  domain,
  kind: argument("KIND", "The Kind."),
  at: optionalText("at", "As of a Revision's number, or a time."),
  json
}
const ofRecord = { ...ofKind, key: argument("KEY", "The Record's key. A key of several parts is a JSON array.") }

const list = Command.make(
  "list",
  { ...ofKind, format, limit: limit("The most Records to print.") },
  ({ format, json, ...query }) =>
    Effect.gen(function* () {
      const isGlance = isTerminal && format === "table" && !json && query.limit === undefined
      const count = yield* (yield* Records).list(
        isGlance ? { ...query, limit: ROWS_ON_TERMINAL } : query,
        (kind, batches) =>
          printRows(
            json ? "json" : format,
            Stream.map(batches, (rows) => ({ columns: kind.attributes, rows }))
          )
      )
      if (isGlance && count === ROWS_ON_TERMINAL) {
        yield* warn(`These are the first ${count} Records. For more, use --limit N or --format csv.`)
      }
    }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Print a Kind's Records in key order."))

const get = Command.make("get", ofRecord, ({ json, ...query }) =>
  Effect.gen(function* () {
    const { kind, values } = yield* (yield* Records).get(query)
    yield* json
      ? printJson(
          Object.fromEntries(kind.attributes.map(({ name, type }, index) => [name, jsonValue(type, values[index]!)]))
        )
      : print(
          table(
            ["attribute", "value"],
            kind.attributes.map(({ name }, index) => [name, values[index]!])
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

export const records = group("records", "Read Records, their history and their origins.", [list, get, history, blame])
