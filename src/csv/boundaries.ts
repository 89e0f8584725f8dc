/** Finds where the records of UTF-8 CSV begin and end, so that unchanged ones can be skipped without being parsed. */
import { isAscii } from "node:buffer"

export interface Dialect {
  /** One ASCII character. */
  readonly delimiter: string
  /** Spaces around unquoted cells, and outside the quotes of quoted ones, are dropped. */
  readonly trim: boolean
}

export interface Span {
  readonly start: number
  /** Before the line end. */
  readonly end: number
  readonly line: number
  /** `stray`: text follows a closing quote. `unclosed`: the input ends inside quotes. */
  readonly quoting: "none" | "sound" | "stray" | "unclosed"
}

export interface Boundaries {
  readonly spans: ReadonlyArray<Span>
  /** Where the first record that is not yet whole begins, and on which line. */
  readonly consumed: number
  readonly nextLine: number
}

const QUOTE = 0x22
const LF = 0x0a
const CR = 0x0d

/** Walks one record that has a quote in it. A quote opens a cell only at its start: `5" pipe` is plain text. */
const scanQuoted = (bytes: Buffer, start: number, { delimiter, trim }: Dialect) => {
  const separator = delimiter.charCodeAt(0)
  const isPadding = (from: number, to: number): boolean =>
    from === to || (trim && bytes.toString("utf8", from, to).trim() === "")
  let quoting: Span["quoting"] = "sound"
  let innerLines = 0
  let at = start
  for (;;) {
    const cellStart = at
    let byte = bytes[at]
    while (byte !== undefined && byte !== separator && byte !== LF && byte !== CR && byte !== QUOTE) byte = bytes[++at]
    let closedAt = -1
    if (byte === QUOTE && isPadding(cellStart, at)) {
      for (byte = bytes[++at]; byte !== QUOTE || bytes[++at] === QUOTE; byte = bytes[++at]) {
        if (byte === undefined) return { end: bytes.length, innerLines, quoting: "unclosed" as const }
        if (byte === LF || (byte === CR && bytes[at + 1] !== LF)) innerLines++
      }
      closedAt = at
      byte = bytes[at]
    }
    while (byte !== undefined && byte !== separator && byte !== LF && byte !== CR) byte = bytes[++at]
    // After a closing quote, csv-parse throws on a space of several bytes.
    if (closedAt >= 0 && closedAt < at && !(isPadding(closedAt, at) && isAscii(bytes.subarray(closedAt, at)))) {
      quoting = "stray"
    }
    if (byte !== separator) return { end: at, innerLines, quoting }
    at++
  }
}

/** Any of LF, CRLF and CR ends a record. Unless `isLast`, a record that may go on in the next bytes is left over. */
export const findBoundaries = (bytes: Buffer, dialect: Dialect, firstLine: number, isLast: boolean): Boundaries => {
  const { length } = bytes
  const next = (byte: number, from: number): number => {
    const found = bytes.indexOf(byte, from)
    return found < 0 ? length : found
  }
  const spans: Array<Span> = []
  let [start, line] = [0, firstLine]
  // Each is looked for again only once it has been passed, so a file without it costs one search.
  let [lf, cr, quote] = [-1, -1, -1]
  while (start < length) {
    if (lf < start) lf = next(LF, start)
    if (cr < start) cr = next(CR, start)
    if (quote < start) quote = next(QUOTE, start)
    const lineEnd = lf < cr ? lf : cr
    const scanned = quote < lineEnd ? scanQuoted(bytes, start, dialect) : undefined
    const end = scanned === undefined ? lineEnd : scanned.end
    if (!isLast && (end === length || (end === length - 1 && bytes[end] === CR))) break
    if (end > start) spans.push({ start, end, line, quoting: scanned === undefined ? "none" : scanned.quoting })
    line += scanned === undefined ? 1 : 1 + scanned.innerLines
    start = end + (bytes[end] === CR && bytes[end + 1] === LF ? 2 : 1)
  }
  return { spans, consumed: Math.min(start, length), nextLine: line }
}
