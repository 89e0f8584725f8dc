import { isUtf8 } from "node:buffer"
import { listed, quoted } from "../text/phrases.js"
import { membersAt, OPEN_ARRAY, OPEN_OBJECT, pastSpaces, type RecordTexts, spanAt } from "./spans.js"
import { adviceAt, JsonFault, syntaxErrorAt } from "./syntax.js"

const BATCH_BYTES = 128 * 1024
const DEEPEST_SUGGESTION = 5

/** What is wrong with a document's text. */
export type Flaw =
  | { readonly kind: "not_utf8" | "empty" | "cut" | "several" }
  | { readonly kind: "syntax"; readonly advice: string; readonly line?: number; readonly column?: number }

export const flawIn = (bytes: Buffer): Flaw | undefined => {
  if (!isUtf8(bytes)) return { kind: "not_utf8" }
  if (pastSpaces(bytes, 0) === bytes.length) return { kind: "empty" }
  const text = bytes.toString()
  const at = syntaxErrorAt(text)
  if (at === undefined) return undefined
  if (Number.isNaN(at)) return { kind: "syntax", advice: adviceAt(text, at) }
  if (at >= text.trimEnd().length) return { kind: "cut" }
  if (text[at] === "{" && syntaxErrorAt(text.slice(0, at)) === undefined) return { kind: "several" }
  let [line, lineStart] = [1, 0]
  for (let end = text.indexOf("\n"); end >= 0 && end < at; end = text.indexOf("\n", lineStart)) {
    line++
    lineStart = end + 1
  }
  return { kind: "syntax", advice: adviceAt(text, at), line, column: at - lineStart + 1 }
}

const arrayPaths = (bytes: Buffer, opening: number, way: ReadonlyArray<string>): Array<string> => {
  if (bytes[opening] === OPEN_ARRAY) return [way.join(".")]
  if (way.length === DEEPEST_SUGGESTION) return []
  return [...membersAt(bytes, opening)].flatMap(({ key, start }) => arrayPaths(bytes, start, [...way, String(key)]))
}

const noRecords = (bytes: Buffer, path: string | undefined): JsonFault => {
  const root = pastSpaces(bytes, 0)
  const shape = bytes[root] === OPEN_OBJECT ? "an object" : "a single value"
  const cause =
    path === undefined
      ? `The document is ${shape}, not an array of records.`
      : `The document has no array at the records_path ${quoted(path)}.`
  if (bytes[root] === OPEN_ARRAY) return new JsonFault(`${cause} It is an array itself, so remove records_path.`)
  const paths = arrayPaths(bytes, root, []).map(quoted)
  return new JsonFault(
    paths.length === 0
      ? `${cause} It holds no array. Put the records in one, as in [{"id": 1}].`
      : `${cause} Set records_path to a path that holds an array: ${listed(paths, 10)}.`
  )
}

function* batchesAt(bytes: Buffer, opening: number, line: number): Generator<RecordTexts> {
  let spans = []
  for (const { end, start } of membersAt(bytes, opening)) {
    spans.push({ line: line++, start, end })
    if (end - spans[0]!.start < BATCH_BYTES) continue
    yield { bytes, spans, progress: end / bytes.length }
    spans = []
  }
  yield { bytes, spans, progress: 1 }
}

/** The records of a document that has no flaw, numbered from `first`. */
export const recordsIn = (bytes: Buffer, path: string | undefined, first = 1): Generator<RecordTexts> | JsonFault => {
  const opening = path === undefined ? pastSpaces(bytes, 0) : spanAt(bytes, path)?.start
  return opening !== undefined && bytes[opening] === OPEN_ARRAY
    ? batchesAt(bytes, opening, first)
    : noRecords(bytes, path)
}
