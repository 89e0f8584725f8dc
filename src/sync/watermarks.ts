/** Watermarks compare by type. Each is held as a whole number of its type's smallest unit. */
import { Temporal } from "temporal-polyfill"
import type { Numeral } from "../values/numbers.js"

export interface Mark {
  readonly type: "number" | "timestamp" | "binary"
  /** A number times ten to the `scale`, microseconds since 1970, or bytes as an unsigned number. */
  readonly units: bigint
  readonly scale: number
}

/** Where a read starts: at or after this value of the watermark column. Rows with none there are read too. */
export type Since =
  /** `value` is a decimal numeral, and for `binary` it is `\x` and hexadecimal digits. */
  | { readonly type: "number" | "binary"; readonly value: string }
  /** `value` is such as `2024-03-04T10:00:00.000000Z`. `local` has no Z, and is for a column without a zone. */
  | { readonly type: "timestamp"; readonly value: string; readonly local: string }

export const numberMark = ({ digits, exponent, negative }: Numeral): Mark => ({
  type: "number",
  units: BigInt(`${negative ? "-" : ""}0${digits}`) * 10n ** BigInt(Math.max(0, exponent)),
  scale: Math.max(0, -exponent)
})

export const timeMark = (milliseconds: number, microseconds = 0): Mark => ({
  type: "timestamp",
  units: BigInt(milliseconds) * 1000n + BigInt(microseconds),
  scale: 0
})

const unitsAt = ({ scale, units }: Mark, finer: number): bigint =>
  scale === finer ? units : units * 10n ** BigInt(finer - scale)

export const isBefore = (one: Mark, other: Mark): boolean => {
  const scale = Math.max(one.scale, other.scale)
  return unitsAt(one, scale) < unitsAt(other, scale)
}

/** As Postgres reads a numeric. */
export const markNumeral = ({ scale, units }: Mark): string => {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, "0")
  return (units < 0n ? "-" : "") + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`)
}

const instantOf = ({ units }: Mark) => Temporal.Instant.fromEpochNanoseconds(units * 1000n)

/** As a cell would spell it. */
export const markText = (mark: Mark): string => {
  if (mark.type === "timestamp") return instantOf(mark).toString({ fractionalSecondDigits: 6 })
  return mark.type === "binary" ? `\\x${mark.units.toString(16).padStart(16, "0")}` : markNumeral(mark)
}

/** With a duration for its overlap, a number is a time since 1970. Its size tells whether in seconds, or in thousandths, and so on. */
const perSecond = (mark: Mark): number =>
  1000 ** Math.max(0, Math.floor((markNumeral(mark).split(".")[0]!.length - 9) / 3))

/** A moment as a watermark like this one, if this one is a time. */
export const horizonOf = (like: Mark, overlap: string | undefined, milliseconds: number): Mark | undefined => {
  if (like.type === "timestamp") return timeMark(milliseconds)
  return like.type === "number" && overlap?.startsWith("P")
    ? { type: "number", units: BigInt(milliseconds) * BigInt(perSecond(like)), scale: 3 }
    : undefined
}

/** Moves a mark back by `watermark_overlap`: a duration for a time, or a number for the other types. */
export const lessOverlap = (mark: Mark, overlap: string | undefined): Mark => {
  const isDuration = overlap?.startsWith("P") ?? mark.type === "timestamp"
  if (mark.type === "timestamp") {
    const duration = overlap === undefined ? "PT5M" : isDuration ? overlap : `PT${overlap}S`
    return { ...mark, units: instantOf(mark).toZonedDateTimeISO("UTC").subtract(duration).epochNanoseconds / 1000n }
  }
  if (overlap === undefined) return mark
  const amount = isDuration
    ? Temporal.Duration.from(overlap).total({ unit: "seconds", relativeTo: "2000-01-01" }) * perSecond(mark)
    : Number(overlap)
  return { ...mark, units: mark.units - BigInt(Math.ceil(amount)) * 10n ** BigInt(mark.scale) }
}

const YEAR_ONE = timeMark(Date.parse("0001-01-03T00:00:00Z"))

/** Undefined when no value can lie before it. */
export const sinceOf = (mark: Mark, timeZone = "UTC"): Since | undefined => {
  if (mark.type !== "timestamp") {
    return mark.type === "binary" && mark.units < 0n ? undefined : { type: mark.type, value: markText(mark) }
  }
  if (isBefore(mark, YEAR_ONE)) return undefined
  // When clocks go back, later rows get earlier readings. So near a change the lower offset counts.
  const zoned = instantOf(mark).toZonedDateTimeISO(timeZone)
  const offset = Math.min(zoned.offsetNanoseconds, zoned.add({ hours: 3 }).offsetNanoseconds)
  return {
    type: "timestamp",
    value: markText(mark),
    local: markText({ ...mark, units: mark.units + BigInt(offset / 1000) }).slice(0, -1)
  }
}
