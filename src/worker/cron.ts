import { CronExpressionParser } from "cron-parser"
import * as Either from "effect/Either"
import type * as Schema from "effect/Schema"
import { textThat } from "../yaml/scalars.js"

/** The first firing after a moment, in milliseconds since 1970. Only forwards is the library right where clocks change. */
export const nextFiring = (expression: string, after: number, timeZone = "UTC"): number =>
  // Without a seed, H would be another minute at each call.
  CronExpressionParser.parse(expression, { currentDate: after, tz: timeZone, hashSeed: expression }).next().getTime()

const fires = (expression: string, timeZone?: string): boolean =>
  Either.isRight(Either.try(() => nextFiring(expression, 0, timeZone)))

// The library fills in missing fields, and so would run `0 2` every few minutes.
export const CronExpression: Schema.Schema<string> = textThat(
  "a cron expression of five fields that can fire, such as '0 2 * * *'",
  (text) => /^\s*(@\w+|\S+(\s+\S+){4,5})\s*$/.test(text) && fires(text)
)

export const CronZone: Schema.Schema<string> = textThat(
  "a time zone such as Europe/Berlin",
  // The library takes these for the zone of whichever machine leads.
  (name) => !/^(local|system|default|)$/i.test(name) && fires("@daily", name)
)
