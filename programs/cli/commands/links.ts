import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Corrections } from "../../../services/Corrections.js"
import { Records } from "../../../services/Records.js"
import { keyAttributes } from "../../../src/schema/model.js"
import { keyType } from "../../../src/values/keys.js"
import { group } from "../commandTree.js"
import { ExistingStore } from "../environment.js"
import { actor, argument, at, branch, domain, format, json } from "../options.js"
import { printEdited } from "../views/edited.js"
import { printRows } from "../views/rows.js"

const ofRelation = { domain, relation: argument("RELATION", "The Relation."), branch, json }

const list = Command.make("list", { ...ofRelation, at, format }, ({ format = "table", json, ...query }) =>
  Effect.flatMap(Records, ({ links }) =>
    links(query, (relation, batches) => {
      const columns = (["from", "to"] as const).map((name) => ({
        name,
        type: keyType(keyAttributes(relation[name]).map(({ type }) => type))
      }))
      return printRows(
        json ? "json" : format,
        Stream.map(batches, (rows) => ({ columns, rows }))
      )
    })
  ).pipe(Effect.asVoid, Effect.provide(ExistingStore))
).pipe(Command.withDescription("Print the Links whose Records have both arrived."))

const editConfig = {
  ...ofRelation,
  from: argument("FROM", "The key of the Record that it starts at."),
  to: argument("TO", "The key that it leads to."),
  actor
}

const edit = (action: "add" | "remove", description: string) =>
  Command.make(action, editConfig, (options) =>
    Effect.gen(function* () {
      yield* printEdited(yield* (yield* Corrections).link(options, action), options)
    }).pipe(Effect.provide(ExistingStore))
  ).pipe(Command.withDescription(description))

export const links = group("links", "Read and correct Links.", [
  list,
  edit("add", "Add a Link, or replace a Record's only one."),
  edit("remove", "Remove a Link.")
])
