import { splitUnquoted } from "../csv/cells.js"
import type { RowBatch, Skip, SourceRow } from "../sync/rows.js"

const LF = 0x0a
const TABS = { delimiter: "\t", trim: false }
const ESCAPES: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" }

const unescaped = (cell: string): string => cell.replace(/\\(.)/g, (_, mark: string) => ESCAPES[mark] ?? mark)

/**
 * Takes the text format of COPY, with NULL as the empty text, in pieces of any size, and gives the rows that each piece
 * completes. A row's bytes are its identity, so one that is skipped is never decoded.
 */
export const copySplitter = (
  finish: (texts: Array<string>) => Array<string>,
  skip: Skip | undefined
): ((piece: Buffer) => RowBatch) => {
  let rest: Array<Buffer> = []
  let line = 0
  return (piece) => {
    const rows: Array<SourceRow> = []
    const first = line
    rest.push(piece)
    if (piece.includes(LF)) {
      const bytes = Buffer.concat(rest)
      const { buffer, byteOffset } = bytes
      let start = 0
      for (let end; (end = bytes.indexOf(LF, start)) >= 0; start = end + 1) {
        const identity = new Uint8Array(buffer, byteOffset + start, end - start)
        line++
        if (skip?.(identity, line)) continue
        const text = bytes.toString("utf8", start, end)
        const texts = splitUnquoted(text, TABS)
        rows.push({ line, cells: finish(text.includes("\\") ? texts.map(unescaped) : texts), identity })
      }
      rest = [bytes.subarray(start)]
    }
    return { rows, errors: [], skipped: line - first - rows.length, progress: 0 }
  }
}
