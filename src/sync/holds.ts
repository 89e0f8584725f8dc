import { counted, grouped } from "../text/phrases.js"

/** All that merging a Proposal would do to a Source's Records. */
export interface Difference {
  /** How many Records the Source has on `main`. */
  readonly held: number
  readonly added: number
  readonly changed: number
  readonly removed: number
  /** For each Attribute, in how many Records it would go from a value to none. */
  readonly blanked: ReadonlyArray<{ readonly attribute: string; readonly records: number }>
}

export interface Hold {
  readonly reason: "mass_removal" | "mass_change"
  readonly explanation: string
}

const ALWAYS_ALLOWED = 10

export const isEmpty = ({ added, changed, removed }: Difference): boolean => added + changed + removed === 0

/** A cut-off or broken export looks like this, so a person has to see it first. */
export const holdOn = ({ blanked, held, removed }: Difference, maxFraction: number): Hold | undefined => {
  const isMass = (records: number): boolean =>
    records > 0 && (records >= held || (records > ALWAYS_ALLOWED && records / held > maxFraction))
  const share = (records: number): string =>
    `${grouped(records)} of the Source's ${counted(held, "Record")}${records < held ? `, more than its max_removed_fraction of ${maxFraction}` : ""}`
  if (isMass(removed)) return { reason: "mass_removal", explanation: `It would remove ${share(removed)}.` }
  const wiped = blanked.find(({ records }) => isMass(records))
  return (
    wiped && { reason: "mass_change", explanation: `It would blank ${wiped.attribute} in ${share(wiped.records)}.` }
  )
}
