import type { CelFunc, CelValue } from "@bufbuild/cel"
import type * as WellKnown from "@bufbuild/protobuf/wkt"
import { Temporal } from "temporal-polyfill"
import { timestampParser } from "../values/dates.js"
import { Misfit } from "../values/Misfit.js"
import { orUnfit, Unfit } from "./Fault.js"
import { cel } from "./library.js"

const SECOND = 1_000_000_000n
const HAS_MONTHS = new Misfit("has months or years, which are no fixed length of time. Map it by column")

interface Span {
  readonly seconds: bigint
  readonly nanos: number
}

const nanosOf = ({ nanos, seconds }: Span): bigint => seconds * SECOND + BigInt(nanos)

const instantOf = (timestamp: Span): Temporal.Instant => Temporal.Instant.fromEpochNanoseconds(nanosOf(timestamp))

/** From the canonical text of a timestamp. */
export const celTimestamp = (text: string): WellKnown.Timestamp => ({
  $typeName: "google.protobuf.Timestamp",
  seconds: BigInt(Date.parse(`${text.slice(0, 19)}Z`) / 1000),
  nanos: Number(text.slice(20, 26)) * 1000
})

/** From the canonical text of a duration. A day is 24 hours. */
export const celDuration = (text: string): WellKnown.Duration => {
  const duration = Temporal.Duration.from(text)
  if (duration.years !== 0 || duration.months !== 0) throw new Unfit(HAS_MONTHS, text)
  const { microseconds, milliseconds, seconds } = duration.round({ largestUnit: "seconds" })
  return {
    $typeName: "google.protobuf.Duration",
    seconds: BigInt(seconds),
    nanos: milliseconds * 1_000_000 + microseconds * 1000
  }
}

/** ISO 8601 for a timestamp or a duration, and undefined for any other value. */
export const timeText = (value: CelValue): string | undefined => {
  if (typeof value !== "object" || value === null || !("message" in value)) return undefined
  const message = value.message as WellKnown.Timestamp | WellKnown.Duration
  return message.$typeName === "google.protobuf.Timestamp"
    ? instantOf(message).toString()
    : Temporal.Duration.from({ seconds: Number(message.seconds), nanoseconds: message.nanos }).toString()
}

const PARTS: Readonly<Record<string, (time: Temporal.ZonedDateTime) => number>> = {
  getFullYear: ({ year }) => year,
  getMonth: ({ month }) => month - 1,
  getDate: ({ day }) => day,
  getDayOfMonth: ({ day }) => day - 1,
  getDayOfWeek: ({ dayOfWeek }) => dayOfWeek % 7,
  getDayOfYear: ({ dayOfYear }) => dayOfYear - 1,
  getHours: ({ hour }) => hour,
  getMinutes: ({ minute }) => minute,
  getSeconds: ({ second }) => second,
  getMilliseconds: ({ millisecond }) => millisecond
}

/** The library's own go through the process's time zone, and take an integer for milliseconds. */
export const timeFunctions = (timeZone: string | undefined): Array<CelFunc> => {
  const { celFunc, celMethod, CelScalar, objectType } = cel()
  const { INT, STRING } = CelScalar
  const TIMESTAMP = objectType(cel().TimestampSchema)
  const parse = timestampParser(timeZone)
  const read = (text: string) => celTimestamp(orUnfit(parse(text.trim()), text))
  return [
    celFunc("timestamp", [STRING], TIMESTAMP, read),
    celFunc("timestamp", [INT], TIMESTAMP, (seconds) => read(instantOf({ seconds, nanos: 0 }).toString())),
    ...Object.entries(PARTS).flatMap(([name, part]) => {
      function method(this: { readonly message: Span }, zone = "UTC") {
        return BigInt(part(instantOf(this.message).toZonedDateTimeISO(zone)))
      }
      return [celMethod(name, TIMESTAMP, [], INT, method), celMethod(name, TIMESTAMP, [STRING], INT, method)]
    })
  ]
}
