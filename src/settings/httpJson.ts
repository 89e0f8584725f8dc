import * as Schema from "effect/Schema"
import { targetSettings } from "../http/targets.js"
import { amount, seconds, wholeNumber, withDefault } from "../yaml/scalars.js"

const SERVER_ERRORS = Array.from({ length: 100 }, (_, index) => 500 + index)

export const HttpJsonSettings = Schema.Struct({
  ...targetSettings([]),
  timeout_s: withDefault(seconds(), 60),
  max_bytes: withDefault(wholeNumber(1, 500 * 2 ** 20), 64 * 2 ** 20),
  max_pages: withDefault(wholeNumber(1), 1000),
  max_attempts: withDefault(wholeNumber(1, 1000), 4),
  retry_statuses: withDefault(Schema.Array(wholeNumber(400, 599)), [429, ...SERVER_ERRORS]),
  backoff_base_s: withDefault(seconds(0), 1),
  backoff_factor: withDefault(amount("times", 1, 100), 2),
  backoff_max_s: withDefault(seconds(0), 60)
})
