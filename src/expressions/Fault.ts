import { Misfit } from "../values/Misfit.js"

/** A misfit that is about no one value, and so quotes none. */
export class Fault extends Misfit {
  override about(): string {
    return this.reason
  }
}

/** Thrown through the CEL library, which keeps it as the cause of its own error. */
export class Unfit extends Error {
  constructor(
    readonly misfit: Misfit,
    readonly text = ""
  ) {
    super(misfit.reason)
  }
}

export const orUnfit = (parsed: string | Misfit, text: string): string => {
  if (parsed instanceof Misfit) throw new Unfit(parsed, text)
  return parsed
}
