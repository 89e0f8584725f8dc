import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type ReadError, type ReadRequest, type SourceInput, SourceUnreadable } from "../../services/SourceReader.js"
import { type Columns, ColumnSurvey } from "../../src/json/ColumnSurvey.js"
import { rowMaker } from "../../src/json/rows.js"
import type { RecordTexts } from "../../src/json/spans.js"
import { JsonFault } from "../../src/json/syntax.js"

export type Records = Stream.Stream<RecordTexts, ReadError>

export const orUnreadable = <A>(label: string, result: A | JsonFault): Effect.Effect<A, SourceUnreadable> =>
  result instanceof JsonFault
    ? new SourceUnreadable({ message: `${[label, result.line].filter(Boolean).join(":")}: ${result.message}` })
    : Effect.succeed(result)

const surveyed = (label: string, records: Records, separator: string | undefined): Effect.Effect<Columns, ReadError> =>
  Effect.gen(function* () {
    const survey = new ColumnSurvey(separator)
    yield* Stream.runForEach(records, (texts) => orUnreadable(label, survey.add(texts)))
    return yield* orUnreadable(label, survey.result())
  })

/** What a document, JSON Lines and an API have in common: records become rows. */
export const jsonInput = (
  { columns, isPartial, jsonColumns: asJson = [], source, sparseColumn }: ReadRequest,
  { label, records, ...about }: { label: string; records: Records } & Pick<SourceInput, "name" | "description">
): Effect.Effect<SourceInput, ReadError> =>
  Effect.gen(function* () {
    const separator = source.flatten_separator
    const { names: wanted, types }: Columns = columns ? { names: columns } : yield* surveyed(label, records, separator)
    const required = wanted.filter((column) => column !== sparseColumn)
    let absent: ReadonlySet<string> = new Set()
    const others = new Set<string>()
    const all = [...wanted]
    return {
      ...about,
      columns: all,
      positions: new Map(wanted.map((column, position) => [column, position])),
      jsonPositions: new Map(asJson.map((column, index) => [column, wanted.length + index])),
      ...(types && { types }),
      absentColumns: () => [...absent],
      layout: JSON.stringify([separator, wanted, asJson]),
      rows: (skip) =>
        Stream.suspend(() => {
          const { missing, rowsOf, unseen } = rowMaker({ wanted, required, asJson, separator, others, skip })
          absent = unseen
          const batches = Stream.map(records, (texts) => {
            const batch = rowsOf(texts)
            if (all.length < wanted.length + others.size) all.push(...[...others].slice(all.length - wanted.length))
            return batch
          })
          const checked = Effect.suspend(() => orUnreadable(label, missing()))
          return isPartial ? batches : Stream.concat(batches, Stream.execute(checked))
        })
    }
  })
