import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Webhooks } from "../../services/Webhooks.js"
import { handler } from "./handler.js"

export const webhookDelivery = handler(Schema.Struct({}), () =>
  Effect.gen(function* () {
    const { hasMore, ...result } = yield* (yield* Webhooks).deliver
    return {
      result,
      isIdle: Object.values(result).every((count) => count === 0),
      continuation: hasMore ? {} : undefined
    }
  })
)
