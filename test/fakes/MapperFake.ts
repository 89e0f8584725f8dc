import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { Mapper } from "../../services/Mapper.js"

/** Takes each row's cells for its values, and the first for its key. `seen` gets the line of every row that it is given. */
export const MapperFake = (seen = []) =>
  Layer.succeed(Mapper, {
    map: (_plan, _positions, batches) =>
      Stream.map(batches, ({ errors, rows }) => {
        seen.push(...rows.map(({ line }) => line))
        return {
          errors,
          rows: rows.map(({ cells, identity, line }) => ({ line, identity, key: cells[0], values: cells }))
        }
      })
  })
