import { Temporal } from "temporal-polyfill"
import { Misfit, type Parsed } from "./Misfit.js"

const UNREADABLE = new Misfit("is not a duration such as P1DT2H30M or 02:30:00")
const TOO_FINE = new Misfit("is finer than a microsecond, and would be rounded")
const TOO_LONG = new Misfit("is longer than 10,000 years")
const STOPWATCH = /^(-?)(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$/

const read = (text: string): Temporal.Duration | undefined => {
  try {
    return Temporal.Duration.from(text.replace(STOPWATCH, "$1PT$2H$3M$4S"))
  } catch {
    return undefined
  }
}

/** Gives ISO 8601. Months, days and clock time stay apart, as in Postgres: none is a fixed number of another. */
export const parseDuration = (text: string): Parsed => {
  const duration = text.length > 100 ? undefined : read(text)
  if (duration === undefined) return UNREADABLE
  if (duration.nanoseconds !== 0) return TOO_FINE
  const months = duration.years * 12 + duration.months
  const days = duration.weeks * 7 + duration.days
  const clock = duration.with({ years: 0, months: 0, weeks: 0, days: 0 }).round({ largestUnit: "hours" })
  if (Math.abs(months / 12 + days / 365 + clock.hours / 8760) > 10_000) return TOO_LONG
  return clock.with({ years: Math.trunc(months / 12), months: months % 12, days }).toString()
}

/** Postgres puts the sign on each part, where ISO 8601 has one in front. */
export const durationToSql = (duration: string): string =>
  duration.startsWith("-") ? duration.slice(1).replace(/[\d.]+/g, "-$&") : duration

export const durationFromSql = (interval: string): string =>
  interval.includes("-") ? `-${interval.replaceAll("-", "")}` : interval
