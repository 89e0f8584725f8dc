import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Catalog } from "../../services/Catalog.js"
import { sqlStateOf } from "../../services/Database.js"
import { Indexes } from "../../services/Indexes.js"
import { messageOf } from "../../src/text/phrases.js"
import { handler, JobBlocked, JobFailed } from "./handler.js"

const MISSING_RIGHT = "42501"

export const storeIndex = handler(Schema.Struct({ kind: Schema.Number, index: Schema.String }), ({ domain, payload }) =>
  Effect.gen(function* () {
    const [catalog, indexes] = [yield* Catalog, yield* Indexes]
    const settle = Effect.gen(function* () {
      const current = yield* catalog.domain(yield* domain)
      const kind = current.model.kinds.find(({ number }) => number === payload.kind)
      return kind === undefined ? "unchanged" : yield* indexes.settle(current, kind, payload.index)
    })
    const outcome = yield* settle
    if (outcome === "busy") return yield* new JobBlocked()
    // The schema may have given the index up while it was built.
    if (outcome === "built") yield* settle
    return { result: { index: payload.index, outcome } }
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
