import { closest, distance } from "fastest-levenshtein"

const LONGEST_SAMPLE = 80
const LONGEST_LIST = 60

/** A user's text inside a message: quoted, with control characters escaped, and cut when long. */
export const quoted = (text: string): string =>
  JSON.stringify(text.length > LONGEST_SAMPLE ? `${text.slice(0, LONGEST_SAMPLE).replace(/\p{Cs}$/u, "")}…` : text)

export const grouped = (number: number): string => String(number).replace(/\B(?=(\d{3})+$)/g, ",")

export const counted = (number: number, noun: string, plural = `${noun}s`): string =>
  `${grouped(number)} ${number === 1 ? noun : plural}`

export const listed = (items: ReadonlyArray<string | number>, most = LONGEST_LIST): string =>
  items.length > most ? `${items.slice(0, most).join(", ")} and ${items.length - most} more` : items.join(", ")

/** The sentence that follows "there is no such thing": the nearest known name, or else all of them. */
export const suggestion = (name: string, known: ReadonlyArray<string>): string => {
  if (known.length === 0) return "There are none."
  // Swapped letters are the commonest slip, and to Levenshtein they are two.
  const lettersOf = (text: string): string => [...text.toLowerCase()].sort().join("")
  const anagram = known.find((other) => lettersOf(other) === lettersOf(name))
  const nearest = anagram ?? closest(name, known)
  return anagram !== undefined ||
    distance(name.toLowerCase(), nearest.toLowerCase()) <= Math.max(name.length > 4 ? 2 : 1, name.length / 3)
    ? `Did you mean ${nearest}?`
    : `Choose from: ${listed(known)}.`
}

export const messageOf = (cause: unknown): string =>
  cause instanceof AggregateError ? messageOf(cause.errors[0]) : cause instanceof Error ? cause.message : String(cause)
