import { Misfit, type Parsed } from "./Misfit.js"

const MONTH_NAMES = [
  "january",
  "february",
  "march",
  "april",
  "may",
  "june",
  "july",
  "august",
  "september",
  "october",
  "november",
  "december"
] as const

/** A reading of a calendar and a clock. */
export interface Moment {
  /** `2024-03-04` */
  readonly date: string
  /** `10:00:00.000000` */
  readonly time: string
  /** Minutes east of UTC, when the text gave them. */
  readonly offset: number | undefined
}

export const MIDNIGHT = "00:00:00.000000"

const NO_SUCH_DAY = new Misfit("is not a day of the calendar")
const NO_SUCH_TIME = new Misfit("is not a time of day")
const TOO_FINE = new Misfit("is finer than a microsecond, and would be rounded")

export const DAY_MS = 86_400_000

export const twoDigits = (number: number): string => (number < 10 ? `0${number}` : String(number))

export const isDay = (year: number, month: number, day: number): boolean => {
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0)
  const days = month === 2 ? (leap ? 29 : 28) : month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31
  return year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= days
}

export const dateOf = (year: number, month: number, day: number): Parsed =>
  isDay(year, month, day) ? `${String(year).padStart(4, "0")}-${twoDigits(month)}-${twoDigits(day)}` : NO_SUCH_DAY

/** The number of a month from its English name or the first three letters or more of it; 0 for any other word. */
export const monthNumber = (name: string): number =>
  name.length < 3 ? 0 : MONTH_NAMES.findIndex((month) => month.startsWith(name.toLowerCase())) + 1

export interface Clock {
  readonly hour?: string | undefined
  readonly minute?: string | undefined
  readonly second?: string | undefined
  readonly fraction?: string | undefined
  /** `AM` or `PM`, in any case. */
  readonly half?: string | undefined
}

export const timeOf = ({ fraction = "", half, hour = "0", minute = "0", second = "0" }: Clock): Parsed => {
  if (Number(hour) > (half === undefined ? 23 : 12) || Number(minute) > 59 || Number(second) > 59) return NO_SUCH_TIME
  if (/[1-9]/.test(fraction.slice(6))) return TOO_FINE
  const hours = half === undefined ? Number(hour) : (Number(hour) % 12) + (half.toLowerCase() === "pm" ? 12 : 0)
  return `${twoDigits(hours)}:${minute.padStart(2, "0")}:${second.padStart(2, "0")}.${fraction.slice(0, 6).padEnd(6, "0")}`
}

export const OFFSET_PATTERN = String.raw`Z|UTC|GMT|[-+](?:[01]\d|2[0-3])(?::?[0-5]\d)?`

/** Minutes east of UTC, from a text that matches `OFFSET_PATTERN`. */
export const offsetOf = (zone: string): number => {
  const digits = zone.replace(/\D/g, "")
  return (zone.startsWith("-") ? -1 : 1) * (Number(digits.slice(0, 2)) * 60 + Number(digits.slice(2)))
}
