import * as Array from "effect/Array"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { NoKeyFound } from "../../services/Profiler.js"
import type { ReadError, SourceInput } from "../../services/SourceReader.js"
import { matchColumns } from "../../src/csv/columns.js"
import { type Key, keyText } from "../../src/infer/keyCandidates.js"
import { RepeatFinder } from "../../src/sync/RepeatFinder.js"
import { listed, quoted } from "../../src/text/phrases.js"

const KEYS_IN_A_PASS = 4
const MOST_PASSES = 6

export interface Rows {
  readonly input: SourceInput
  /** The first rows, without identical ones. */
  readonly sample: ReadonlyArray<ReadonlyArray<string>>
  /** How many rows of the whole input are identical to an earlier one. They count once. */
  readonly identical: number
  /** The one key that was checked along with the first reading, since it is so often the answer. */
  readonly checked: { readonly key: Key; readonly clashes: number }
}

/** For each key, how many rows share it with an earlier row that differs. */
const countClashes = ({ identical, input }: Rows, keys: ReadonlyArray<Key>): Effect.Effect<Array<number>, ReadError> =>
  Effect.gen(function* () {
    const finders = keys.map(() => new RepeatFinder())
    yield* Stream.runForEach(input.rows(), ({ rows }) =>
      Effect.sync(() =>
        keys.forEach((key, index) => rows.forEach(({ cells }) => finders[index]!.add(keyText(key, cells))))
      )
    )
    return finders.map((finder) => finder.repeats() - identical)
  })

/** The first candidate that tells all rows apart. The sample rules most out, so that few need a pass over the input. */
export const findKey = (rows: Rows, candidates: ReadonlyArray<Key>): Effect.Effect<Key, NoKeyFound | ReadError> =>
  Effect.gen(function* () {
    const { input, sample } = rows
    const likely: Array<Key> = []
    for (const key of candidates) {
      if (likely.length === KEYS_IN_A_PASS * MOST_PASSES) break
      if (new Set(sample.map((cells) => keyText(key, cells))).size === sample.length) likely.push(key)
    }
    if (String(likely[0]) === String(rows.checked.key) && rows.checked.clashes <= 0) return rows.checked.key
    for (const keys of Array.chunksOf(likely, KEYS_IN_A_PASS)) {
      const found = (yield* countClashes(rows, keys)).findIndex((clashes) => clashes <= 0)
      if (found >= 0) return keys[found]!
    }
    const message = `${input.name}: No column is filled in and different in every row. Name the key with --key COLUMN, or --key A,B for several columns.`
    return yield* new NoKeyFound({ message })
  })

export const namedKey = ({ columns, name }: SourceInput, option: string): Effect.Effect<Key, NoKeyFound> => {
  const wanted = columns.includes(option) ? [option] : Array.dedupe(option.split(",").map((part) => part.trim()))
  const matches = matchColumns(columns, wanted)
  const unknown = wanted.find((_, index) => matches[index]!.length !== 1)
  return unknown === undefined
    ? Effect.succeed(matches.flat())
    : new NoKeyFound({
        message: `${name} has no column ${quoted(unknown)} for --key. Its columns are ${listed(columns.map(quoted))}.`
      })
}
