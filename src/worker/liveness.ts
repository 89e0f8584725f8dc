/** The liveness file, and the verdict on it. This imports no library, so that a probe starts fast. */

export interface Liveness {
  readonly written_at: string
  readonly interval_s: number
  readonly pid: number
  readonly slots: number
  readonly running: number
  readonly store_reached_at: string
}

export interface LivenessLimits {
  /** In seconds. By default three of the worker's intervals. */
  readonly maxAge?: number | undefined
  readonly minSlots?: number | undefined
  readonly maxStoreAge?: number | undefined
}

const parse = (text: string): Partial<Liveness> => {
  try {
    return { ...(JSON.parse(text) as object) }
  } catch {
    return {}
  }
}

/** Why the worker is not alive, as the end of a sentence about the file. */
export const livenessFault = (text: string, limits: LivenessLimits, now: number): string | undefined => {
  const { interval_s, slots, store_reached_at, written_at } = parse(text)
  const ageOf = (time: string | undefined): number => (now - Date.parse(time ?? "")) / 1000
  const [age, storeAge] = [ageOf(written_at), ageOf(store_reached_at)]
  if (Number.isNaN(age + storeAge) || typeof interval_s !== "number" || typeof slots !== "number") {
    return "is not a liveness file. Name the one in scribe.worker.liveness_file."
  }
  const { maxAge = 3 * interval_s, maxStoreAge, minSlots = 1 } = limits
  if (age > maxAge) return `is ${age.toFixed(1)} s old, so the worker hangs or is gone.`
  if (slots < minSlots) return `says that ${slots} of the worker's slots are live, and ${minSlots} should be.`
  if (maxStoreAge === undefined || storeAge <= maxStoreAge) return undefined
  return `says that the worker has not reached the database for ${storeAge.toFixed(1)} s.`
}
