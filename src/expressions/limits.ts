import * as Schema from "effect/Schema"
import { wholeNumber, withDefault } from "../yaml/scalars.js"

export const ExpressionLimits = Schema.Struct({
  max_length: withDefault(wholeNumber(1, 100_000), 4096),
  max_depth: withDefault(wholeNumber(1, 500), 64),
  max_cost: withDefault(wholeNumber(1, 10_000_000), 100_000),
  max_result_bytes: withDefault(wholeNumber(1, 100_000_000), 1_048_576)
})
export type ExpressionLimits = typeof ExpressionLimits.Type
