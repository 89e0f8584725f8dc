import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { Mapper, TooManyRowErrors } from "../../services/Mapper.js"
import { Settings } from "../../services/Settings.js"
import { compileMapping } from "../../src/mapping/rows.js"

export const MapperLive: Layer.Layer<Mapper, never, Settings> = Layer.effect(
  Mapper,
  Effect.map(Settings, ({ scribe }) => ({
    map: (plan, { positions }, batches) =>
      Stream.suspend(() => {
        const limit = scribe.sources.max_row_errors
        const mapRows = compileMapping(plan, (column) => positions.get(column)!)
        let failed = 0
        return batches.pipe(
          Stream.map((batch) => {
            const { errors, rows } = mapRows(batch.rows.splice(0))
            failed += batch.errors.length + errors.length
            return { rows, errors: [...batch.errors, ...errors] }
          }),
          Stream.takeUntil(() => failed > limit),
          Stream.concat(
            Stream.suspend(() => (failed > limit ? Stream.fail(new TooManyRowErrors({ limit })) : Stream.empty))
          )
        )
      })
  }))
)
