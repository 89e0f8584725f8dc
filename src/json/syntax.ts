import { parse } from "lossless-json"
import { messageOf } from "../text/phrases.js"

/** A fault of the input as a whole, which fails the run. The reader puts the input's name in front. */
export class JsonFault {
  constructor(
    readonly message: string,
    readonly line?: number
  ) {}
}

/** lossless-json takes some 30 bytes of memory for each character of a string. */
const LONGEST_SEARCHED = 8_000_000

const errorOf = (read: (text: string) => unknown, text: string): string | undefined => {
  try {
    read(text)
    return undefined
  } catch (error) {
    return messageOf(error)
  }
}

const positionIn = (message = ""): number => Number(/ at position (\d+)(?: \(line.*\))?$/.exec(message)?.[1])

/**
 * Undefined for valid JSON. Otherwise the offset where it stops being JSON, which is NaN when that is unknown.
 * The parsers' own messages quote the text, so only the offset is taken from them.
 */
export const syntaxErrorAt = (text: string): number | undefined => {
  const message = errorOf(JSON.parse, text)
  if (message === undefined) return undefined
  if (message.startsWith("Unexpected end")) return text.length
  const position = positionIn(message)
  return Number.isNaN(position) && text.length <= LONGEST_SEARCHED
    ? positionIn(errorOf((text) => parse(text, null, { onDuplicateKey: () => null }), text))
    : position
}

const HABITS: ReadonlyArray<readonly [RegExp, string]> = [
  [/^(?:NaN|Infinity|None)/, "JSON has no NaN, Infinity or None, so write null"],
  [/^(?:\/[/*]|#|```)/, "JSON has no comments or Markdown, so remove them"],
  [/^'/, "JSON has no single quotes, so write double ones"],
  [/^,?\s*[\]}]|^,$/, "Check for a comma with no value after it"]
]

/** What to do about the syntax error at that offset, without any of the text. */
export const adviceAt = (text: string, at: number): string =>
  HABITS.find(([habit]) => at >= 0 && habit.test(text.slice(at, at + 10)))?.[1] ??
  "Correct it, or export the file again"
