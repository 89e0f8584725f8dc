import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { SchemaRefused } from "../../services/Catalog.js"
import { Rejection } from "../../src/mapping/transforms.js"
import { type Conversion, conversionsOf } from "../../src/schema/conversion.js"
import { keyAttributes, sameMember } from "../../src/schema/model.js"
import { isNotPending, selectList } from "../../src/store/tables.js"
import { counted } from "../../src/text/phrases.js"
import { rowReader, sqlType, sqlWriter, type Value } from "../../src/values/encodings.js"
import { keyEncoder } from "../../src/values/keys.js"
import { formatType } from "../../src/values/types.js"
import { IS_SHOWN_ANYWHERE } from "./dataChecks.js"
import type { KindChange } from "./KindChange.js"

interface Misfits {
  count: number
  readonly sample: string
}

/** Fills the new columns of one table in batches. A value that does not convert is left absent, and counted. */
const convertRows = (change: KindChange, conversions: ReadonlyArray<Conversion>, table: string, condition: string) =>
  Effect.gen(function* () {
    const { database, earlier, kind, sql } = change
    const keyParts = keyAttributes(kind)
    const needed = [
      ...conversions.map(({ from }) => from),
      ...keyParts.map((part) => sameMember(earlier.attributes, part)!)
    ]
    const keyPlaces = keyParts.map((part) => needed.findIndex(({ number }) => number === part.number))
    const read = rowReader(needed.map(({ type }) => type))
    const encodeKey = keyEncoder(keyParts.map(({ type }) => type))
    const writers = conversions.map(({ to }) => sqlWriter(to.type))
    const misfits = new Map<Conversion, Misfits>()

    const convert = (conversion: Conversion, text: Value): Value => {
      const value = text === null ? null : conversion.convert(text)
      const isLost = value instanceof Rejection || (value === null && text !== null && keyParts.includes(conversion.to))
      if (!isLost) return value
      const sample = value?.misfit.about(value.text, conversion.sensitive) ?? "One becomes empty"
      if (!misfits.has(conversion)) misfits.set(conversion, { count: 0, sample })
      misfits.get(conversion)!.count++
      return null
    }
    const convertRow = ([tid, key, ...cells]: Array<Value>): Array<Value> => {
      const values = read(cells).map((value, index) =>
        index < conversions.length ? convert(conversions[index]!, value) : value
      )
      const parts = keyPlaces.map((place) => values[place]!)
      const written = writers.map((write, index) => (values[index] === null ? null : write(values[index]!)))
      return [tid!, parts.every((part) => part !== null) ? encodeKey(parts) : key!, ...written]
    }

    const assignments = conversions.map(({ to }, index) => `${to.column} = (row ->> ${index + 2})::${sqlType(to.type)}`)
    const update = `
      UPDATE ${table} SET key = row ->> 1, ${assignments.join(", ")}
      FROM jsonb_array_elements($1) row WHERE ctid = (row ->> 0)::tid`
    // Each batch has to find its rows by address. A hash join would scan the whole table for each.
    yield* sql`SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off`
    yield* Stream.runForEach(
      database.cursor(`SELECT ctid, key, ${selectList(needed, "r")} FROM ${table} r WHERE ${condition}`),
      ({ rows }) => sql.unsafe(update, [JSON.stringify(rows.map(convertRow))])
    )
    yield* sql`SET LOCAL enable_hashjoin = DEFAULT; SET LOCAL enable_mergejoin = DEFAULT`
    return misfits
  })

/** Moves the values of retyped Attributes to their new columns, in history too. Gives a sentence for each loss that readers would see. */
export const retype = (change: KindChange): Effect.Effect<Array<string>, SchemaRefused | SqlError> =>
  Effect.gen(function* () {
    const { copies, earlier, kind, live, next, past, previous, sql } = change
    const conversions = conversionsOf(previous.model, earlier, next.model, kind)
    if (conversions.length === 0) return []
    const touchesKey = ({ to }: Conversion) => keyAttributes(kind).includes(to)
    const describe = ([{ to }, { count, sample }]: readonly [Conversion, Misfits]) =>
      `${kind.name}.${to.name}: ${counted(count, "value")} cannot become ${formatType(to.definition.type)}. ${sample}.`
    const distinctKeys = conversions.some(touchesKey)
      ? Effect.map(
          sql.unsafe<{ count: number }>(
            `SELECT count(*) FROM (SELECT key FROM ${live} r WHERE ${isNotPending("r")} UNION SELECT key FROM ${past}) keys`
          ),
          ([row]) => row!.count
        )
      : Effect.succeed(0)

    const keysBefore = yield* distinctKeys
    const current = [...(yield* convertRows(change, conversions, live, IS_SHOWN_ANYWHERE))]
    // What Sources last wrote has to compare with the converted values.
    const unseen = [
      ...(yield* convertRows(change, conversions, live, `${isNotPending("r")} AND NOT (${IS_SHOWN_ANYWHERE})`))
    ]
    const former = [...unseen, ...(yield* convertRows(change, conversions, past, "true"))]
    // These repeat rows that were counted above.
    yield* convertRows(change, conversions, copies, "true")
    const lostKey = [...current, ...former].find(([conversion]) => touchesKey(conversion))
    if (lostKey !== undefined) {
      return yield* new SchemaRefused({
        reasons: [`${describe(lostKey)} Every key has to convert, those of removed Records too.`]
      })
    }
    if ((yield* distinctKeys) < keysBefore) {
      return yield* new SchemaRefused({
        reasons: [`Under the new type, two Records of ${kind.name} would have the same key. Keep the old type.`]
      })
    }
    return current.map(describe)
  })
