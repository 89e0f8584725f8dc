/** A workbook holds dates, times and codes as numbers. Only a cell's format tells them apart. */
import { isoDate, isoTime } from "../files/isoTimes.js"
import { DAY_MS } from "../values/calendar.js"

/** What day 0 is. Excel's 1900 has a 29 February, and LibreOffice's has none. */
export type Epoch = "1900" | "1900 without a leap day" | "1904"

/** From the text of a stored number to that of its cell. */
export type NumberWriter = (stored: string) => string

const SHOWN_DIGITS = 15

const each = (code: string, ...ids: Array<number>) => ids.map((id) => [String(id), code] as const)

/** The formats that a workbook names by number alone, each by a code of the same sort. From 27 on they are East Asian. */
export const BUILT_IN_FORMATS: ReadonlyMap<string, string> = new Map([
  ...each("yyyy-mm-dd", 14, 15, 16, 17, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58),
  ...each("h:mm:ss", 18, 19, 20, 21, 32, 33, 45, 47),
  ...each("yyyy-mm-dd h:mm", 22),
  ...each("[h]:mm:ss", 46)
])

/** Spreadsheets keep 15 digits, and store 17: the last two are noise. Whole numbers keep every digit that was written. */
export const plainNumber: NumberWriter = (stored) => {
  if (/^-?\d+$/.test(stored)) return stored
  const shown = Number(Number(stored).toPrecision(SHOWN_DIGITS))
  return Number.isFinite(shown) ? String(shown) : stored
}

const padded =
  (mask: string): NumberWriter =>
  (stored) => {
    const plain = plainNumber(stored)
    if (!/^\d+$/.test(plain)) return plain
    const places = mask.replace(/[^0]/g, "").length
    const digits = plain.padStart(places, "0")
    let next = digits.length - places
    return digits.slice(0, next) + mask.replace(/0/g, () => digits[next++]!)
  }

const dateOf = (day: number, epoch: Epoch): string => {
  if (epoch === "1904") return isoDate(day - 24_107)
  if (epoch !== "1900" || day < 0 || day > 60) return isoDate(day - 25_569)
  return day === 60 ? "1900-02-29" : day === 0 ? "1900-01-00" : isoDate(day - 25_568)
}

/** Spreadsheets keep time to the millisecond. A part that the format hides is written where it is not zero. */
const moment =
  (shows: { date: boolean; time: boolean; elapsed: boolean }, epoch: Epoch): NumberWriter =>
  (stored) => {
    const milliseconds = Math.round(Number(stored) * DAY_MS)
    if (!Number.isSafeInteger(milliseconds)) return stored
    const day = Math.floor(milliseconds / DAY_MS)
    const time = milliseconds - day * DAY_MS
    if (shows.elapsed || (!shows.date && day <= 1)) {
      return `${milliseconds < 0 ? "-" : ""}${isoTime(Math.abs(milliseconds), 3)}`
    }
    return shows.time || time !== 0 ? `${dateOf(day, epoch)}T${isoTime(time, 3)}` : dateOf(day, epoch)
  }

/** Rounding, grouping, currency and percent signs are left out, since they lose digits or are no part of the number. */
export const numberWriter = (code: string, epoch: Epoch): NumberWriter => {
  const mask = code.replace(/\[[^\][]*\]|[\\"]/g, "").split(";")[0]!
  if (/^0[-0 ]*0$/.test(mask)) return padded(mask)
  const letters = code.replace(/"[^"]*"|[\\_*].|\[(?!(?:h+|m+|s+)\])[^\][]*\]|AM\/PM/gi, "").split(";")[0]!
  const [time, elapsed] = [/[hs]/i.test(letters), /\[[hms]/i.test(letters)]
  const date = /[yd]/i.test(letters) || (!time && /m/i.test(letters))
  return date || time ? moment({ date, time, elapsed }, epoch) : plainNumber
}
