import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { SourceReader } from "../../services/SourceReader.js"

/** Gives a table from memory, one row a batch. `afterRows` runs before the input ends, to fail it or hold it open. */
export const SourceReaderFake = ([header, ...rows], afterRows = Effect.void) =>
  Layer.succeed(SourceReader, {
    parts: () => Effect.succeed(undefined),
    open: ({ columns = header }) =>
      Effect.succeed({
        name: "fake",
        columns: header,
        positions: new Map(columns.map((column) => [column, header.indexOf(column)])),
        layout: JSON.stringify(header),
        description: "a table in memory",
        size: JSON.stringify(rows).length,
        fingerprint: Effect.succeed(JSON.stringify([header, rows])),
        rows: (skip) =>
          Stream.fromIterable(rows.entries()).pipe(
            Stream.map(([index, cells]) => {
              const row = { line: index + 2, cells, identity: Buffer.from(JSON.stringify(cells)) }
              const isSkipped = skip?.(row.identity, row.line) ?? false
              return {
                rows: isSkipped ? [] : [row],
                errors: [],
                skipped: Number(isSkipped),
                progress: (index + 1) / rows.length
              }
            }),
            Stream.concat(Stream.drain(Stream.fromEffect(afterRows)))
          )
      })
  })
