import type * as Cron from "cron-parser"
import * as Either from "effect/Either"
import type * as Schema from "effect/Schema"
import { Temporal } from "temporal-polyfill"
import { DAY_MS } from "../values/calendar.js"
import { textThat } from "../yaml/scalars.js"

// eslint-disable-next-line @typescript-eslint/no-require-imports -- few commands need it, and checking a schema cannot await it
const library = () => require("cron-parser") as typeof Cron

// Without a seed, H would be another minute at each call.
const timesOf = (expression: string, after: number) =>
  library().CronExpressionParser.parse(expression, { currentDate: after, tz: "UTC", hashSeed: expression })

/**
 * The first firing after a moment, in milliseconds since 1970. The library is asked only about readings of the clock,
 * since it drops some firings where clocks change. A reading that they repeat fires the first time, unless the
 * expression fires in every hour. One that they skip fires as much later as they jumped.
 */
export const nextFiring = (expression: string, after: number, timeZone?: string): number => {
  if (timeZone === undefined) return timesOf(expression, after).next().getTime()
  const zoned = (time: number, zone = timeZone) => Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone)
  const offsetAt = (time: number) => zoned(time).offsetNanoseconds / 1e6
  const [earlier, offset] = [offsetAt(after - DAY_MS), offsetAt(after)]
  const current = timesOf(expression, after + offset)
  if (current.fields.hour.values.length === 24) {
    const next = current.next().getTime() - offset
    const change = zoned(after).getTimeZoneTransition("next")?.epochMilliseconds ?? Infinity
    if (next < change) return next
    const afterChange =
      timesOf(expression, change + offsetAt(change) - 1)
        .next()
        .getTime() - offsetAt(change)
    return afterChange < change + DAY_MS ? afterChange : nextFiring(expression, change, timeZone)
  }
  for (const readings = timesOf(expression, after + Math.min(earlier, offset)); ;) {
    const time = zoned(readings.next().getTime(), "UTC").toPlainDateTime().toZonedDateTime(timeZone).epochMilliseconds
    if (time > after) return time
  }
}

const fires = (expression: string): boolean => Either.isRight(Either.try(() => nextFiring(expression, 0)))

// The library fills in missing fields, and so would run `0 2` every few minutes.
export const CronExpression: Schema.Schema<string> = textThat(
  "a cron expression of five fields that can fire, such as '0 2 * * *'",
  (text) => /^\s*(@\w+|\S+(\s+\S+){4,5})\s*$/.test(text) && fires(text)
)
