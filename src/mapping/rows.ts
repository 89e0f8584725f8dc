import { hasOrderedIndex } from "../store/tables.js"
import type { RowError, SourceRow } from "../sync/rows.js"
import type { Value } from "../values/encodings.js"
import { fitsIndex, keyEncoder, MAX_INDEXED_BYTES } from "../values/keys.js"
import { Misfit } from "../values/Misfit.js"
import type { Field, MappingPlan } from "./plan.js"
import { type Cells, compileReading, Rejection } from "./transforms.js"

export interface MappedRow {
  readonly line: number
  readonly identity: Uint8Array
  readonly key: string
  /** In the order of the plan's fields. */
  readonly values: ReadonlyArray<Value>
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

  const mapRow = ({ cells, identity, line }: SourceRow): MappedRow | RowError => {
    const values = new Array<Value>(readers.length)
    let key: string | undefined
    for (let index = 0; index < readers.length; index++) {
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

  return (sourceRows) => {
    const rows: Array<MappedRow> = []
    const errors: Array<RowError> = []
    for (const sourceRow of sourceRows) {
      const mapped = mapRow(sourceRow)
      if ("message" in mapped) errors.push(mapped)
      else rows.push(mapped)
    }
    return { rows, errors }
  }
}
