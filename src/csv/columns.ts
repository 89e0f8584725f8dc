import { snakeCase } from "../text/names.js"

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
