import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { inTurns } from "../../services/inTurns.js"
import { Mapper, TooManyRowErrors } from "../../services/Mapper.js"
import { Settings } from "../../services/Settings.js"
import { compileMapping, type MappedRow } from "../../src/mapping/rows.js"
import type { RowError, SourceRow } from "../../src/sync/rows.js"

/** A newer row of its key makes a failed one no longer matter, and that is known only when all have been read. */
const MOST_OUTDATED_ERRORS = 100_000

export const MapperLive: Layer.Layer<Mapper, never, Settings> = Layer.effect(
  Mapper,
  Effect.map(Settings, ({ schema, scribe }) => ({
    map: (plan, { jsonPositions, positions, types }, batches) =>
      Stream.suspend(() => {
        const limit = scribe.sources.max_row_errors
        const mapRows = compileMapping(plan, {
          positionOf: (column) => positions.get(column)!,
          jsonPositions,
          types,
          limits: schema.expression_limits
        })
        const tolerated = plan.isIncremental ? limit + MOST_OUTDATED_ERRORS : limit
        let failed = 0
        const mapInTurns = (all: ReadonlyArray<SourceRow>) => {
          const mapped = { rows: new Array<MappedRow>(), errors: new Array<RowError>() }
          const mapSome = (some: ReadonlyArray<SourceRow>): boolean => {
            const { errors, rows } = mapRows(some)
            mapped.rows.push(...rows)
            return failed + mapped.errors.push(...errors) <= tolerated
          }
          return Effect.as(inTurns(all, mapSome), mapped)
        }
        return batches.pipe(
          Stream.mapEffect((batch) =>
            Effect.map(
              plan.hasExpressions ? mapInTurns(batch.rows.splice(0)) : Effect.succeed(mapRows(batch.rows.splice(0))),
              ({ errors, rows }) => {
                failed += batch.errors.length + errors.length
                return { rows, errors: [...batch.errors, ...errors] }
              }
            )
          ),
          Stream.takeUntil(() => failed > tolerated),
          Stream.concat(
            Stream.suspend(() => (failed > tolerated ? Stream.fail(new TooManyRowErrors({ limit })) : Stream.empty))
          )
        )
      })
  }))
)
