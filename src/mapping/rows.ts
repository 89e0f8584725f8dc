import { writtenType } from "../schema/model.js"
import { hasOrderedIndex } from "../store/tables.js"
import type { RowError, SourceRow } from "../sync/rows.js"
import type { Mark } from "../sync/watermarks.js"
import type { Value } from "../values/encodings.js"
import { fitsIndex, keyEncoder, MAX_INDEXED_BYTES } from "../values/keys.js"
import { Misfit, withKey } from "../values/Misfit.js"
import { compileMark, isTombstone } from "./increments.js"
import { compilePeriod, periodEnds, type Periods } from "./periods.js"
import { columnsRead, type Field, type MappingPlan } from "./plan.js"
import { compileCellReading, type InputLayout } from "./readings.js"
import { type Cells, Rejection } from "./transforms.js"

export interface MappedRow {
  readonly line: number
  readonly identity: Uint8Array
  readonly key: string
  /** In the order of the plan's fields. Where it has validity periods, they come last, as JSON. */
  readonly values: Array<Value>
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
  { attribute, mapping }: Field,
  layout: InputLayout
): ((cells: Cells) => Value | Rejection) => {
  const read = compileCellReading(mapping, writtenType(attribute), conventions, layout)
  if (!hasOrderedIndex(attribute)) return read
  return (cells) => {
    const value = read(cells)
    return typeof value === "string" && !fitsIndex(value) ? new Rejection(TOO_LONG_TO_INDEX, value) : value
  }
}

/** Compiles the plan once, into plain functions. A row that does not fit gives an error for its first bad cell. */
export const compileMapping = (
  plan: MappingPlan,
  layout: InputLayout
): ((rows: ReadonlyArray<SourceRow>) => MappedBatch) => {
  const { fields, keyParts } = plan
  const readers = fields.map((field) => compileField(plan, field, layout))
  const periodReaders = fields.flatMap(({ mapping }, index) =>
    periodEnds(mapping).length === 0 ? [] : [{ index, read: compilePeriod(mapping, plan.conventions, layout) }]
  )
  const isNeeded = fields.map(({ attribute }, index) => index < keyParts || attribute.definition.required)
  const encodeKey = keyEncoder(fields.slice(0, keyParts).map(({ attribute }) => attribute.type))
  const errorAt = (line: number, field: number, message: string, key?: string): RowError => ({
    line,
    column: columnsRead(fields[field]!.mapping)[0] ?? null,
    message,
    key
  })
  const rejected = (line: number, field: number, { misfit, text }: Rejection, key: string | undefined, part = "") => {
    const { attribute, mapping, sensitive } = fields[field]!
    const place = part === "" && mapping.expression === undefined ? "" : ` (for ${part}${attribute.name})`
    return errorAt(line, field, misfit.about(text, sensitive) + place, key)
  }

  const withPeriods = (row: MappedRow, cells: Cells): MappedRow | RowError => {
    let periods: Periods | undefined
    for (const { index, read } of periodReaders) {
      const period = typeof row.values[index] === "string" ? read(cells) : undefined
      if (period instanceof Rejection) return rejected(row.line, index, period, row.key, "the period of ")
      if (period !== undefined) (periods ??= {})[fields[index]!.attribute.number] = period
    }
    row.values.push(periods === undefined ? null : JSON.stringify(periods))
    return row
  }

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
        return rejected(line, index, value, key)
      }
      values[index] = value
      if (index === keyParts - 1) {
        key = encodeKey(values as Array<string>)
        if (!fitsIndex(key)) {
          return errorAt(line, index, `The key is longer than ${MAX_INDEXED_BYTES} bytes. Choose a shorter one`)
        }
      }
    }
    const row = { line, identity, key: key!, values }
    return plan.hasPeriods ? withPeriods(row, cells) : row
  }

  const tombstoneAt = plan.tombstoneColumn === undefined ? undefined : layout.positionOf(plan.tombstoneColumn)
  const markOf = compileMark(plan, layout.positionOf)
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

  const namingKey = (error: RowError, { cells }: SourceRow): RowError => {
    if (error.key === undefined) return error
    const parts = readers.slice(0, keyParts).map((read) => read(cells) as string)
    return { ...error, message: withKey(error.message, parts) }
  }

  return (sourceRows) => {
    const rows: Array<MappedRow> = []
    const errors: Array<RowError> = []
    for (const sourceRow of sourceRows) {
      // To a snapshot, a row that is marked as deleted is one that is not there.
      if (!plan.isIncremental && isDead(sourceRow)) continue
      const mapped = plan.isIncremental ? mapIncrement(sourceRow) : mapRow(sourceRow, readers.length)
      if ("message" in mapped) errors.push(plan.errorsNameKeys ? namingKey(mapped, sourceRow) : mapped)
      else rows.push(mapped)
    }
    return { rows, errors }
  }
}
