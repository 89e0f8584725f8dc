import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { Profiler, type ProfileRequest } from "../../services/Profiler.js"
import { type SourceInput, SourceReader, SourceUnreadable } from "../../services/SourceReader.js"
import { looksLikeValue } from "../../src/csv/headerSearch.js"
import { TOTALS_ROW } from "../../src/csv/rows.js"
import { ColumnEvidence } from "../../src/infer/ColumnEvidence.js"
import { inferColumn, inferOpenDecimal, inferSeparator, inferTypedColumn } from "../../src/infer/columnTypes.js"
import { isNamedLikeCode, type Key, keyCandidates, keyText } from "../../src/infer/keyCandidates.js"
import { isSqlType, takesKey } from "../../src/schema/sourceTypes.js"
import { RepeatFinder } from "../../src/sync/RepeatFinder.js"
import { locatorOf, type RowBatch, type RowError } from "../../src/sync/rows.js"
import { counted, quoted } from "../../src/text/phrases.js"
import { findKey, namedKey } from "./keySearch.js"

const SAMPLE_CHARACTERS = 500_000

const survey = Effect.fnUntraced(function* (input: SourceInput, key: Key, onProgress: ProfileRequest["onProgress"]) {
  const evidence = input.columns.map((name) => new ColumnEvidence(name))
  const everyColumn = [...input.columns.keys()]
  const wholeRows = new RepeatFinder()
  const keys = new RepeatFinder()
  const sample = new Map<string, ReadonlyArray<string>>()
  const found = {
    rows: 0,
    malformed: 0,
    firstMalformed: undefined as RowError | undefined,
    totals: undefined as RowError | undefined
  }
  let sampled = 0
  const take = ({ errors, progress, rows }: RowBatch): void => {
    found.rows += rows.length
    for (const { cells } of rows.splice(0)) {
      for (let position = 0; position < evidence.length; position++) evidence[position]!.add(cells[position]!)
      const text = keyText(everyColumn, cells)
      wholeRows.add(text)
      keys.add(keyText(key, cells))
      if ((sampled += text.length) < SAMPLE_CHARACTERS) sample.set(text, cells)
    }
    for (const error of errors) {
      if (error.message === TOTALS_ROW) found.totals ??= error
      else if (found.malformed++ === 0) found.firstMalformed = error
    }
    onProgress?.({ rows: found.rows, fraction: progress })
  }
  yield* Stream.runForEach(input.rows(), (batch) => Effect.sync(() => take(batch)))
  const identical = wholeRows.repeats()
  return {
    ...found,
    input,
    evidence,
    sample: [...sample.values()],
    identical,
    checked: { key, clashes: keys.repeats() - identical }
  }
})

export const ProfilerLive: Layer.Layer<Profiler, never, SourceReader> = Layer.effect(
  Profiler,
  Effect.map(SourceReader, (reader) => ({
    profile: Effect.fn("Profiler.profile")(function* ({ key: keyOption, onProgress, source }: ProfileRequest) {
      const input = yield* reader.open({ source })
      const declared = input.key?.length ? input.key.map((column) => input.columns.indexOf(column)) : undefined
      const chosen = keyOption === undefined ? declared : yield* namedKey(input, keyOption)
      const surveyed = yield* survey(input, chosen ?? [0], onProgress)
      const { evidence, firstMalformed, malformed, rows, totals } = surveyed
      const problem = firstMalformed && `${locatorOf(input.name, firstMalformed.line)}: ${firstMalformed.message}.`
      if (malformed > rows) {
        return yield* new SourceUnreadable({
          message: `Most rows do not fit the header (${input.description}). ${problem}`
        })
      }

      const isText = source.type === "csv"
      const separator = isText ? (source.decimal_separator ?? inferSeparator(evidence)) : undefined
      const inferred = evidence.map((column, position) => {
        if (isText) return inferColumn(column, separator)
        const declared = input.types?.get(column.name)
        const isOpen = isSqlType(source.type) && declared === undefined && !chosen?.includes(position)
        return isOpen ? inferOpenDecimal(column) : inferTypedColumn(column, declared)
      })
      const key = chosen ?? (yield* findKey(surveyed, keyCandidates(evidence, inferred)))
      const clashes = chosen === undefined ? 0 : surveyed.checked.clashes
      const passedOver = chosen === undefined && !key.includes(0) && isNamedLikeCode(input.columns[0]!)
      const headerValue = takesKey(source.type, "totals_rows") ? input.columns.find(looksLikeValue) : undefined
      const notes = [
        headerValue &&
          `The header has ${quoted(headerValue)}, which looks like a value. If the file has no header, add one and start again.`,
        ...inferred.map(({ doubt }) => doubt),
        problem && `${counted(malformed, "row")} will fail. ${problem}`,
        totals &&
          `${locatorOf(input.name, totals.line)} looks like a row of totals, and is left out. If it is a Record, set totals_rows: keep.`,
        clashes > 0 && `The key repeats in ${counted(clashes, "row")} with other values. A sync sets those rows aside.`,
        passedOver &&
          `The column ${quoted(input.columns[0]!)} is not the key, since it is empty or repeats in some rows. To use it anyway, give --key.`
      ]
      const { delimiter, encoding, flatten_separator, header_row, records_path, sheet, time_zone } = source
      return {
        description: input.description,
        rows,
        // As numbers, the sections 1.1 and 1.10 would be one key.
        columns: inferred.map((column, position) =>
          key.includes(position) &&
          (column.type.name === "float" || (column.type.name === "decimal" && !isSqlType(source.type)))
            ? { ...column, type: { name: "string" as const } }
            : column
        ),
        key,
        format: {
          encoding,
          delimiter,
          decimal_separator: separator,
          time_zone,
          sheet,
          header_row,
          records_path,
          flatten_separator,
          totals_rows: totals && ("skip" as const)
        },
        notes: notes.filter((note) => typeof note === "string")
      }
    }, Effect.scoped)
  }))
)
