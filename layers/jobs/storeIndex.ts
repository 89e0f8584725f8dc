import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Catalog } from "../../services/Catalog.js"
import { sqlStateOf } from "../../services/Database.js"
import { Indexes } from "../../services/Indexes.js"
import { messageOf } from "../../src/text/phrases.js"
import { handler, JobBlocked, JobFailed } from "./handler.js"

const MISSING_RIGHT = "42501"

export const storeIndex = handler(Schema.Struct({ kind: Schema.Number }), ({ domain, payload }) =>
  Effect.gen(function* () {
    const [catalog, indexes] = [yield* Catalog, yield* Indexes]
    const result = { built: 0, dropped: 0 }
    // The schema is read anew for each index, since it may change while one is built.
    for (;;) {
      const current = yield* catalog.domain(yield* domain)
      const kind = current.model.kinds.find(({ number }) => number === payload.kind)
      const outcome = kind === undefined ? "unchanged" : yield* indexes.settleOne(current, kind)
      if (outcome === "busy") return yield* new JobBlocked()
      if (outcome === "unchanged") return { result }
      result[outcome]++
    }
  }).pipe(
    Effect.mapError((error) =>
      error._tag === "SqlError" && sqlStateOf(error) === MISSING_RIGHT
        ? new JobFailed({
            message: `Postgres answered: ${messageOf(error.cause)}. Set database.maintenance_dsn to the role that owns Scribe's tables, and retry the job.`
          })
        : error
    )
  )
)
