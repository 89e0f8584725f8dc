import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Stream from "effect/Stream"
import { type Editor, EditRefused } from "../../services/Corrections.js"
import { Revisions } from "../../services/Revisions.js"
import type { SourceInput } from "../../services/SourceReader.js"
import { type ImportedRow, imported, importReader } from "../../src/merge/importedRows.js"
import { findKind } from "../../src/schema/lookup.js"
import { locatorOf, type RowBatch } from "../../src/sync/rows.js"
import { editing, orRefuse } from "./editing.js"

const ERRORS_SHOWN = 20

export const importRows = Effect.fnUntraced(function* (editor: Editor & { readonly kind: string }, input: SourceInput) {
  const revisions = yield* Revisions
  return yield* editing(
    editor,
    (domain) => findKind(domain, editor.kind),
    { operation: "import" },
    ({ domain, histories, kind, rev, save, sealer }) =>
      Effect.gen(function* () {
        const reader = importReader(kind, input.columns, yield* revisions.newestLanding(domain))
        const read = yield* orRefuse(Either.mapLeft(reader, (message) => `${input.name}: ${message}`))
        const seal = yield* sealer(kind.attributes)
        const firstLines = new Map<string, number>()
        const errors: Array<string> = []
        const fail = (line: number, message: string): [] => (
          errors.push(`${locatorOf(input.name, line)}: ${message}`),
          []
        )

        const importBatch = Effect.fnUntraced(function* (batch: RowBatch) {
          for (const { line, message } of batch.errors) fail(line, `${message}.`)
          const rows = batch.rows.flatMap(({ cells, line }): Array<ImportedRow & { readonly line: number }> => {
            const row = read(cells)
            if (Either.isLeft(row)) return fail(line, row.left)
            const first = firstLines.get(row.right.key)
            if (first !== undefined) return fail(line, `Its key is on line ${first} too. Keep one of the rows.`)
            firstLines.set(row.right.key, line)
            return [{ ...row.right, line }]
          })
          const past = yield* histories(rows.map(({ key }) => key))
          const changes = rows.flatMap((row, index) => {
            const shown = past[index]!(Infinity)
            const record = imported(
              kind,
              row,
              row.base === undefined ? shown : past[index]!(row.base),
              shown,
              [rev, null],
              seal
            )
            return Either.isLeft(record)
              ? fail(row.line, record.left)
              : [[{ key: row.key, shown }, record.right] as const]
          })
          yield* save(changes)
          return errors.length < ERRORS_SHOWN
        })
        yield* Stream.runForEachWhile(input.rows(), importBatch)
        if (errors.length > 0) {
          return yield* new EditRefused({
            message: [...errors.slice(0, ERRORS_SHOWN), "Nothing was imported."].join("\n")
          })
        }
      })
  )
})
