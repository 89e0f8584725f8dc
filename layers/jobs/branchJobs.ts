import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Upkeep } from "../../services/Upkeep.js"
import { type Handler, handler } from "./handler.js"

const inBatches = (work: "copy" | "purge"): Handler<Upkeep> =>
  handler(Schema.Struct({ branch: Schema.String }), ({ domain, fence, payload }) =>
    Effect.gen(function* () {
      const { isDone, rows } = yield* (yield* Upkeep)[work](yield* domain, payload.branch, fence)
      return { result: { rows }, continuation: isDone ? undefined : payload }
    })
  )

export const storeMaterialize = inBatches("copy")
export const storeBranchDelete = inBatches("purge")
