/** Finds where the values of a valid JSON document lie, so that each record can be parsed, or skipped, by itself. */

export interface Span {
  readonly start: number
  readonly end: number
}

export interface RecordSpan extends Span {
  readonly line: number
}

/** Some records of an input, not yet parsed. */
export interface RecordTexts {
  readonly bytes: Buffer
  readonly spans: ReadonlyArray<RecordSpan>
  readonly progress: number
}

export const OPEN_OBJECT = 0x7b
export const OPEN_ARRAY = 0x5b
const [CLOSE_OBJECT, CLOSE_ARRAY, QUOTE, BACKSLASH, COMMA, SPACE] = [0x7d, 0x5d, 0x22, 0x5c, 0x2c, 0x20]

export const isSpace = (byte: number | undefined): boolean =>
  byte === SPACE || byte === 0x0a || byte === 0x0d || byte === 0x09

export const pastSpaces = (bytes: Buffer, at: number): number => {
  while (isSpace(bytes[at])) at++
  return at
}

const endOfString = (bytes: Buffer, at: number): number => {
  for (at++; bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++
  return at + 1
}

const endOfValue = (bytes: Buffer, at: number): number => {
  let depth = 0
  while (at < bytes.length) {
    const byte = bytes[at]
    const closes = byte === CLOSE_OBJECT || byte === CLOSE_ARRAY
    if (depth === 0 && (closes || byte === COMMA || isSpace(byte))) break
    if (closes) depth--
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth++
    at = byte === QUOTE ? endOfString(bytes, at) : at + 1
  }
  return at
}

export const textOf = (bytes: Buffer, { end, start }: Span): string => bytes.toString("utf8", start, end)

/** The members of the object, or the elements of the array, that starts there. An element's key is its index. */
export function* membersAt(bytes: Buffer, opening: number): Generator<Span & { readonly key: string | number }> {
  const hasKeys = bytes[opening] === OPEN_OBJECT
  if (!hasKeys && bytes[opening] !== OPEN_ARRAY) return
  let start = pastSpaces(bytes, opening + 1)
  for (let index = 0; bytes[start] !== CLOSE_OBJECT && bytes[start] !== CLOSE_ARRAY; index++) {
    let key: string | number = index
    if (hasKeys) {
      const end = endOfString(bytes, start)
      key = JSON.parse(textOf(bytes, { start, end })) as string
      start = pastSpaces(bytes, pastSpaces(bytes, end) + 1)
    }
    const end = endOfValue(bytes, start)
    yield { key, start, end }
    start = pastSpaces(bytes, end)
    if (bytes[start] === COMMA) start = pastSpaces(bytes, start + 1)
  }
}

/** The value at a dotted path. A key may have dots of its own, as `@odata.nextLink` has. */
export const spanAt = (bytes: Buffer, path: string, opening = pastSpaces(bytes, 0)): Span | undefined => {
  let found: Span | undefined
  for (const member of membersAt(bytes, opening)) {
    const key = String(member.key)
    if (path === key) found = member
    else if (path.startsWith(`${key}.`)) found = spanAt(bytes, path.slice(key.length + 1), member.start) ?? found
  }
  return found
}
