import type { Attribute } from "../schema/model.js"
import type { Shown } from "./RecordState.js"
import type { Sides } from "./threeWay.js"

/** How a person's work on an earlier Record, on a branch or in a file, meets the Record as it is now. */
export const personSides = (
  attributes: ReadonlyArray<Attribute>,
  { base, ours, theirs }: Record<"base" | "ours" | "theirs", Shown | undefined>
): Sides => {
  const isAsAtBase = (position: number): boolean => ours?.values[position] === (base?.values[position] ?? null)
  return {
    attributes,
    base: base?.values,
    ours,
    theirs,
    scope: [...attributes.keys()],
    isTheirs: (_, position) => isAsAtBase(position),
    isWorthKeeping: (_, position) => !isAsAtBase(position)
  }
}
