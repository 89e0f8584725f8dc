import { isUtf8 } from "node:buffer"
import { grouped } from "../text/phrases.js"
import { fileFault } from "./fileFaults.js"
import { isSpace, OPEN_ARRAY, OPEN_OBJECT, type RecordSpan, type RecordTexts, textOf } from "./spans.js"
import { JsonFault, syntaxErrorAt } from "./syntax.js"

const [LF, CR] = [0x0a, 0x0d]

const NOT_LINES = "The file does not have one object on each line. For a JSON document, set type: json."

/** Takes the file's UTF-8 in pieces of any size, and gives the lines that each piece completes, less the blank ones. */
export type LineSplitter = (piece: Uint8Array, isLast: boolean) => Omit<RecordTexts, "progress"> | JsonFault

/** The first line end stands for all. A CR before an LF is only a space at the end of its line. */
const lineEndOf = (bytes: Buffer): number | undefined => {
  const at = bytes.findIndex((byte, at) => byte === LF || (byte !== CR && bytes[at - 1] === CR))
  return at < 0 ? undefined : bytes[at] === LF ? LF : CR
}

const startsDocument = (bytes: Buffer, { end, start }: RecordSpan): boolean =>
  bytes[start] === OPEN_ARRAY || (bytes[start] === OPEN_OBJECT && end === start + 1)

export const lineSplitter = (maxLineBytes: number): LineSplitter => {
  let open: Array<Uint8Array> = []
  let openBytes = 0
  let lineEnd: number | undefined
  let line = 1
  let isEmpty = true
  const tooLong = (): JsonFault =>
    new JsonFault(
      `The line is longer than ${grouped(maxLineBytes)} bytes. Raise scribe.sources.json_files.max_line_bytes, or for a JSON document set type: json.`,
      line
    )

  return (piece, isLast) => {
    const spans: Array<RecordSpan> = []
    const mayEndLine = isLast || piece.includes(LF) || piece.includes(CR) || open.at(-1)?.at(-1) === CR
    open.push(piece)
    openBytes += piece.length
    // A long line is joined once, and not again for each of its pieces.
    const bytes = Buffer.concat(mayEndLine ? open : [])
    lineEnd ??= lineEndOf(bytes)
    let from = 0
    for (; from < bytes.length; line++) {
      const found = bytes.indexOf(lineEnd ?? LF, from)
      if (found < 0 && !isLast) break
      const stop = found < 0 ? bytes.length : found
      let [start, end] = [from, stop]
      while (start < end && isSpace(bytes[start])) start++
      while (start < end && isSpace(bytes[end - 1])) end--
      if (end - start > maxLineBytes) return tooLong()
      if (start < end) spans.push({ line, start, end })
      from = stop + 1
    }
    if (mayEndLine) [open, openBytes] = [[bytes.subarray(from)], bytes.length - from]
    if (openBytes > maxLineBytes + 1) return tooLong()

    const last = spans.at(-1)
    if (last === undefined) return isLast && isEmpty ? fileFault({ kind: "empty" }) : { bytes, spans }
    const isUnended = isLast && !bytes.includes(LF, last.end) && !bytes.includes(CR, last.end)
    const undecodable = isUtf8(bytes.subarray(0, from))
      ? undefined
      : spans.find(({ end, start }) => !isUtf8(bytes.subarray(start, end)))
    // A cut can fall inside a character, so it is the likelier cause on the last line.
    const isCut = isUnended && syntaxErrorAt(textOf(bytes, last)) !== undefined
    if (undecodable && !(isCut && undecodable === last)) return fileFault({ kind: "not_utf8" }, undecodable.line)
    if (isEmpty && spans[0] !== (isCut ? last : undefined) && startsDocument(bytes, spans[0]!)) {
      return new JsonFault(NOT_LINES, spans[0]!.line)
    }
    isEmpty = false
    return isCut ? fileFault({ kind: "cut" }, last.line) : { bytes, spans }
  }
}
