import { Temporal } from "temporal-polyfill"
import { Misfit } from "./Misfit.js"

export const isTimeZone = (name: string): boolean => {
  try {
    Temporal.PlainDate.from("2000-01-01").toZonedDateTime(name)
    return true
  } catch {
    return false
  }
}

/** Gives the zone's offset from UTC, in milliseconds, at a reading of its clocks. */
export const zoneOffsets = (timeZone: string): ((date: string, time: string) => number | Misfit) => {
  const exactly = (date: string, time: string): number | Misfit => {
    try {
      const local = Temporal.PlainDateTime.from(`${date}T${time}`)
      return local.toZonedDateTime(timeZone, { disambiguation: "reject" }).offsetNanoseconds / 1e6
    } catch {
      return new Misfit(`is a time that clocks in ${timeZone} skip or repeat. Write it with its offset, such as +01:00`)
    }
  }
  // A look-up costs far more than the rest of a row, and on nearly every day one offset holds throughout.
  const wholeDays = new Map<string, number | null>()
  return (date, time) => {
    let offset = wholeDays.get(date)
    if (offset === undefined) {
      const first = exactly(date, "00:00:00")
      offset = typeof first === "number" && first === exactly(date, "23:59:59") ? first : null
      wholeDays.set(date, offset)
    }
    return offset ?? exactly(date, time)
  }
}
