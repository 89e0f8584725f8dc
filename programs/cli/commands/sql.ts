import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import { Queries } from "../../../services/Queries.js"
import { ExistingStore } from "../environment.js"
import { argument, format, json } from "../options.js"
import { printRows } from "../views/rows.js"

export const sql = Command.make(
  "sql",
  { query: argument("QUERY", "One SQL query."), format, json },
  ({ format, json, query }) =>
    Effect.flatMap(Queries, ({ run }) =>
      run(query, (batches) => printRows(json ? "json" : (format ?? "table"), batches))
    ).pipe(Effect.asVoid, Effect.provide(ExistingStore))
).pipe(Command.withDescription("Run one read-only query, on the embedded database too."))
