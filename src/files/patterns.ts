/** Patterns for a file's name: `*` is any text, `?` one character, and `[0-9]` or `[!0-9]` one of a set or outside it. */

const WILDCARD = /[*?]|\[!?[^\]]+\]/u
const TOKENS = new RegExp(`${WILDCARD.source}|.`, "gsu")

export const isPattern = (name: string): boolean => WILDCARD.test(name)

const literal = (character: string): string => `\\u{${character.codePointAt(0)!.toString(16)}}`

const setOf = (token: string): string => {
  const isNegated = token.startsWith("[!") && token.length > 3
  const members = token
    .slice(isNegated ? 2 : 1, -1)
    .replace(/(.)(?:-(.))?/gsu, (_, from: string, to: string = from) =>
      from.codePointAt(0)! > to.codePointAt(0)! ? "" : `${literal(from)}-${literal(to)}`
    )
  return `[${isNegated ? "^" : ""}${members}]`
}

const expressionOf = (pattern: string): RegExp => {
  const [first, ...later] = (pattern.match(TOKENS) ?? [])
    .map((token) => (token === "*" ? "*" : token === "?" ? "." : isPattern(token) ? setOf(token) : literal(token)))
    .join("")
    .split("*")
  const last = later.pop()
  // What lies between two stars is taken at its first place and never again, so no pattern takes exponential time.
  const middle = later.map((part, index) => `(?=(.*?${part}))\\${index + 1}`).join("")
  return new RegExp(`^${first}${middle}${last === undefined ? "" : `.*${last}`}$`, "su")
}

/** In order, with digits compared as numbers. Hidden files, and the lock files of Office, never match. */
export const matchingNames = (pattern: string, names: ReadonlyArray<string>): Array<string> => {
  const expression = expressionOf(pattern.normalize("NFC"))
  const collator = new Intl.Collator("en", { numeric: true })
  return names
    .filter((name) => !/^(\.|~\$)/.test(name) && expression.test(name.normalize("NFC")))
    .sort((a, b) => collator.compare(a, b) || (a < b ? -1 : 1))
}
