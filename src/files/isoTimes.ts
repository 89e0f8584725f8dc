/** Days and times that a file holds as numbers, in ISO 8601. */
import { DAY_MS, twoDigits } from "../values/calendar.js"

const LAST_DAY = 100_000_000

/** `days` counts from 1970. One beyond any calendar gives a text that no date Attribute takes. */
export const isoDate = (days: number): string => {
  if (!(Math.abs(days) <= LAST_DAY)) return `day ${days}`
  const date = new Date(days * DAY_MS)
  return `${String(date.getUTCFullYear()).padStart(4, "0")}-${twoDigits(date.getUTCMonth() + 1)}-${twoDigits(date.getUTCDate())}`
}

/** `ticks` counts from midnight, in units of 10 to the power of `-digits` seconds. The hours go on past 23. */
export const isoTime = (ticks: number, digits: number): string => {
  const fraction = ticks % 10 ** digits
  const seconds = (ticks - fraction) / 10 ** digits
  const clock = `${twoDigits(Math.floor(seconds / 3600))}:${twoDigits(Math.floor(seconds / 60) % 60)}:${twoDigits(seconds % 60)}`
  return fraction === 0 ? clock : `${clock}.${String(fraction).padStart(digits, "0")}`
}
