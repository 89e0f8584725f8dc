import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Upkeep } from "../../services/Upkeep.js"
import { handler } from "./handler.js"

export const gc = handler(Schema.Struct({}), ({ domain, fence }) =>
  Effect.gen(function* () {
    return { result: yield* (yield* Upkeep).collect(yield* domain, fence) }
  })
)
