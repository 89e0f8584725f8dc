import type { RowBatch, RowError, Skip, SourceRow } from "../sync/rows.js"
import { listed, quoted } from "../text/phrases.js"
import { MAX_COLUMNS, visitRecord, type Visitor } from "./records.js"
import { OPEN_OBJECT, type RecordTexts, textOf } from "./spans.js"
import { JsonFault } from "./syntax.js"
import { canonicalJson, cellOf } from "./values.js"

export interface RowRules {
  /** A row's cells are those of `wanted`, and then the JSON texts of `asJson`. */
  readonly wanted: ReadonlyArray<string>
  readonly asJson: ReadonlyArray<string>
  /** Those of `wanted` that some record has to have. */
  readonly required: ReadonlyArray<string>
  readonly separator: string | undefined
  /** The other columns are added to it as they are met. */
  readonly others: Set<string>
  readonly skip: Skip | undefined
}

export interface RowMaker {
  readonly rowsOf: (texts: RecordTexts) => RowBatch
  /** The required columns that no record has had so far. */
  readonly unseen: ReadonlySet<string>
  /** After the last batch. */
  readonly missing: () => JsonFault | undefined
}

export const rowMaker = ({ asJson, others, required, separator, skip, wanted }: RowRules): RowMaker => {
  const places = new Map(wanted.map((column, position) => [column, { position, json: asJson.indexOf(column) }]))
  const unseen = new Set(required)
  const blank = [...wanted, ...asJson].map(() => "")
  const nests = (outer: string, inner: string): boolean =>
    separator !== undefined && inner.startsWith(outer + separator)
  const noted = new Set<string>()
  let hasRecords = false
  let cells = blank
  let clash: string | undefined
  /** Whether the last record had no other columns. Its bytes are then its identity, which is known without parsing. */
  let isAllWanted = false

  const visit: Visitor = (column, value, isBranch) => {
    const place = places.get(column)
    if (place === undefined) {
      if (isBranch) return
      isAllWanted = false
      if (noted.size === MAX_COLUMNS || noted.has(column)) return
      noted.add(column)
      // Neither a part of an object that is wanted whole, nor a null in the place of a wanted column's object.
      if (!wanted.some((name) => nests(name, column) || (value === null && nests(column, name)))) others.add(column)
      return
    }
    if (unseen.size > 0) unseen.delete(column)
    if (value === null) return
    const cell = cellOf(value)
    if (cells[place.position] !== "" && cells[place.position] !== cell) clash = column
    cells[place.position] = cell
    if (place.json >= 0) cells[wanted.length + place.json] = typeof value === "string" ? canonicalJson(value) : cell
  }

  const rowsOf = ({ bytes, progress, spans }: RecordTexts): RowBatch => {
    const rows: Array<SourceRow> = []
    const errors: Array<RowError> = []
    const { buffer, byteOffset } = bytes
    let skipped = 0
    for (const span of spans) {
      const { end, line, start } = span
      const raw = new Uint8Array(buffer, byteOffset + start, end - start)
      const isAsked = isAllWanted && unseen.size === 0 && raw[0] === OPEN_OBJECT
      if (isAsked && skip?.(raw, line)) {
        skipped++
        continue
      }
      cells = blank.slice()
      clash = undefined
      isAllWanted = true
      const problem = visitRecord(textOf(bytes, span), separator, visit)
      if (problem !== undefined) errors.push({ line, column: null, message: problem })
      else if (clash !== undefined) {
        errors.push({ line, column: clash, message: "Two keys flatten to this column. Change flatten_separator" })
      } else {
        hasRecords = true
        const identity = isAllWanted ? raw : Buffer.from(JSON.stringify(cells))
        if (!(isAsked && isAllWanted) && skip?.(identity, line)) skipped++
        else rows.push({ line, cells, identity })
      }
    }
    return { rows, errors, skipped, progress }
  }

  const missing = (): JsonFault | undefined => {
    if (!hasRecords || unseen.size === 0) return undefined
    const found = [...required.filter((column) => !unseen.has(column)), ...others].map(quoted)
    const mayBeNested =
      separator === undefined && [...unseen].some((column) => [...others].some((other) => column.startsWith(other)))
    return new JsonFault(
      `No record has the column ${[...unseen].map(quoted).join(" or ")}. The columns found are: ${listed(found) || "none"}. ` +
        `Correct the mapping${mayBeNested ? ", or set flatten_separator to reach into objects" : ""}.`
    )
  }

  return { rowsOf, unseen, missing }
}
