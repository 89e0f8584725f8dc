import { readFileSync } from "node:fs"
import { parseArgs } from "node:util"
import { livenessFault, type LivenessLimits } from "../../src/worker/liveness.js"

/** A sentence on why the worker is not alive. */
export const checkLiveness = (file: string, limits: LivenessLimits): string | undefined => {
  try {
    const fault = livenessFault(readFileSync(file, "utf8"), limits, Date.now())
    return fault && `${file} ${fault}`
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    return `${file} ${code === "ENOENT" ? "does not exist, so the worker has stopped or not started" : `cannot be read (${code})`}.`
  }
}

const limit = { type: "string" } as const

/** Answers for a live worker. Whatever needs a message is left to the whole program, and this gives false. */
export const probe = ([command, ...args]: ReadonlyArray<string>): boolean => {
  if (command !== "liveness") return false
  const { positionals, values } = parseArgs({
    args,
    strict: false,
    options: { "max-age": limit, "min-slots": limit, "max-store-age": limit }
  })
  const { "max-age": age, "min-slots": slots, "max-store-age": storeAge, ...others } = values
  const [maxAge, minSlots, maxStoreAge] = [age, slots, storeAge].map((text) =>
    text === undefined ? text : Number(text)
  )
  return (
    positionals.length === 1 &&
    Object.keys(others).length === 0 &&
    Object.values(values).every((text) => /^\d+$/.test(String(text))) &&
    checkLiveness(positionals[0]!, { maxAge, minSlots, maxStoreAge }) === undefined
  )
}
