import { hasOrderedIndex } from "../store/tables.js"
import type { RowError, SourceRow } from "../sync/rows.js"
import type { Mark } from "../sync/watermarks.js"
import type { Value } from "../values/encodings.js"
import { fitsIndex, keyEncoder, MAX_INDEXED_BYTES } from "../values/keys.js"
import { Misfit } from "../values/Misfit.js"
import { compileMark, isTombstone } from "./increments.js"
import type { Field, MappingPlan } from "./plan.js"
import { type Cells, compileReading, Rejection } from "./transforms.js"

export interface MappedRow {
  readonly line: number
  readonly identity: Uint8Array
  readonly key: string
  /** In the order of the plan's fields. */
  readonly values: ReadonlyArray<Value>
  /** Only from an incremental Source: the row's watermark, and whether it is a tombstone, which has its key alone. */
  readonly mark?: Mark | null
  readonly isDead?: boolean
}

export interface MappedBatch {
  /** Taken out once used, as those of a `RowBatch` are. */
  readonly rows: Array<MappedRow>
  readonly errors: ReadonlyArray<RowError>
}

const TOO_LONG_TO_INDEX = new Misfit(
  `is longer than the ${MAX_INDEXED_BYTES} bytes that an indexed value can have. Make the Attribute a text`
)

const compileField = (
  { conventions }: MappingPlan,
  { attribute, mapping: { column, transforms } }: Field,
  positionOf: (column: string) => number
): ((cells: Cells) => Value | Rejection) => {
  const position = column === undefined ? -1 : positionOf(column)
  const read = compileReading(transforms, attribute.type, { column, conventions, positionOf })
  const isIndexed = hasOrderedIndex(attribute)
  return (cells) => {
    const value = read(position < 0 ? "" : cells[position]!, cells)
    return isIndexed && typeof value === "string" && !fitsIndex(value) ? new Rejection(TOO_LONG_TO_INDEX, value) : value
  }
}

/** Compiles the plan once, into plain functions. A row that does not fit gives an error for its first bad cell. */
export const compileMapping = (
  plan: MappingPlan,
  positionOf: (column: string) => number
): ((rows: ReadonlyArray<SourceRow>) => MappedBatch) => {
  const { fields, keyParts } = plan
  const readers = fields.map((field) => compileField(plan, field, positionOf))
  const isNeeded = fields.map(({ attribute }, index) => index < keyParts || attribute.definition.required)
  const encodeKey = keyEncoder(fields.slice(0, keyParts).map(({ attribute }) => attribute.type))
  const errorAt = (line: number, field: number, message: string, key?: string): RowError => ({
    line,
    column: fields[field]!.mapping.column ?? null,
    message,
    key
  })

  const mapRow = ({ cells, identity, line }: SourceRow, count: number): MappedRow | RowError => {
    const values = new Array<Value>(readers.length)
    let key: string | undefined
    for (let index = 0; index < count; index++) {
      const value = readers[index]!(cells)
      if (value === null) {
        if (isNeeded[index]) {
          const need = index < keyParts ? "part of the key" : "required"
          return errorAt(
            line,
            index,
            `There is no value, but ${fields[index]!.attribute.name} is ${need}. Fill it in`,
            key
          )
        }
      } else if (typeof value !== "string") {
        return errorAt(line, index, value.misfit.about(value.text, fields[index]!.sensitive), key)
      }
      values[index] = value
      if (index === keyParts - 1) {
        key = encodeKey(values as Array<string>)
        if (!fitsIndex(key)) {
          return errorAt(line, index, `The key is longer than ${MAX_INDEXED_BYTES} bytes. Choose a shorter one`)
        }
      }
    }
    return { line, identity, key: key!, values }
  }

  const tombstoneAt = plan.tombstoneColumn === undefined ? undefined : positionOf(plan.tombstoneColumn)
  const markOf = compileMark(plan, positionOf)
  const isDead = ({ cells }: SourceRow): boolean => tombstoneAt !== undefined && isTombstone(cells[tombstoneAt]!)

  const mapIncrement = (row: SourceRow): MappedRow | RowError => {
    const [mark, dead] = [markOf(row.cells), isDead(row)]
    const mapped = mapRow(row, dead ? keyParts : readers.length)
    if (mark instanceof Misfit) {
      return { line: row.line, column: plan.watermark!.column!, message: mark.about("", true), key: mapped.key }
    }
    if ("message" in mapped) return { ...mapped, mark }
    const { identity, key, line, values } = mapped
    return {
      line,
      identity,
      key,
      values: dead ? Array.from(values, (value) => value ?? null) : values,
      mark,
      isDead: dead
    }
  }

  return (sourceRows) => {
    const rows: Array<MappedRow> = []
    const errors: Array<RowError> = []
    for (const sourceRow of sourceRows) {
      // To a snapshot, a row that is marked as deleted is one that is not there.
      if (!plan.isIncremental && isDead(sourceRow)) continue
      const mapped = plan.isIncremental ? mapIncrement(sourceRow) : mapRow(sourceRow, readers.length)
      if ("message" in mapped) errors.push(mapped)
      else rows.push(mapped)
    }
    return { rows, errors }
  }
}
