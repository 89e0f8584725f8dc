import { snakeCase } from "../text/names.js"
import { listed, quoted } from "../text/phrases.js"

const SPELLINGS: ReadonlyArray<(name: string) => string> = [
  (name) => name,
  (name) => name.trim().normalize("NFC").toLowerCase(),
  (name) => snakeCase(name).replaceAll("_", "")
]

/**
 * The positions in the header that each wanted column may be: those spelled the same, or else the same but for case,
 * or else the same but for spaces and punctuation. A header that one column took is not offered to a looser match.
 */
export const matchColumns = (header: ReadonlyArray<string>, wanted: ReadonlyArray<string>): Array<Array<number>> => {
  const matches = wanted.map((): Array<number> => [])
  for (const spell of SPELLINGS) {
    const taken = new Set(matches.flat())
    const free = new Map<string, Array<number>>()
    header.forEach((name, position) => {
      const spelling = spell(name)
      if (!taken.has(position) && spelling !== "") free.set(spelling, [...(free.get(spelling) ?? []), position])
    })
    wanted.forEach((name, index) => {
      if (matches[index]!.length === 0) matches[index] = free.get(spell(name)) ?? []
    })
  }
  return matches
}

/** The one position of each wanted column, or why there is none. `holder` is what has the names, for that message. */
export const placeColumns = (
  names: ReadonlyArray<string>,
  wanted: ReadonlyArray<string>,
  holder: string,
  mayBeSensitive = false,
  input = "file"
): Array<number> | string => {
  const matches = matchColumns(names, wanted)
  const missing = wanted.filter((_, index) => matches[index]!.length === 0)
  if (missing.length > 0) {
    const found =
      mayBeSensitive && missing.length * 2 > wanted.length
        ? "What stands there is not shown, since it may be sensitive values."
        : `Its columns are ${listed(names.map(quoted))}.`
    return `The ${holder} lacks ${listed(missing.map(quoted))}. ${found} Fix the ${input}, or the Source's mapping.`
  }
  const repeated = matches.find((match) => match.length > 1)
  if (repeated === undefined) return matches.map((match) => match[0]!)
  const places = listed(repeated.map((position) => position + 1))
  return `The ${holder} has ${quoted(names[repeated[0]!]!)} more than once, as columns ${places}. Rename all but one.`
}
