import { snakeCase } from "../text/names.js"
import { MAX_INDEXED_BYTES } from "../values/keys.js"
import type { ColumnEvidence } from "./ColumnEvidence.js"
import type { InferredColumn } from "./columnTypes.js"

/** Positions of columns. */
export type Key = ReadonlyArray<number>

const CODE_WORD =
  /(?:^|_)(?:id|ids|key|code|no|nr|num|number|sku|uuid|guid|ref|alpha|iso|isbn|ean|line|position|seq)\d*(?:_|$)/
const MOST_COMBINED_COLUMNS = 10
/** In fewer rows, a short column is unique by chance too often. */
const ROWS_THAT_PROVE = 100

export const isNamedLikeCode = (name: string): boolean => CODE_WORD.test(snakeCase(name))

const combinations = (positions: Key, size: number): Array<Key> =>
  size === 0
    ? [[]]
    : positions.flatMap((first, at) => combinations(positions.slice(at + 1), size - 1).map((rest) => [first, ...rest]))

/** The keys to try, best first: a code before a name, a name before a combination, and a measurement last. */
export const keyCandidates = (
  evidence: ReadonlyArray<ColumnEvidence>,
  columns: ReadonlyArray<InferredColumn>
): Array<Key> => {
  const usable = [...evidence.keys()].filter(
    (at) =>
      evidence[at]!.empty === 0 &&
      !["json", "array", "duration"].includes(columns[at]!.type.name) &&
      evidence[at]!.longest * 3 <= MAX_INDEXED_BYTES
  )
  const ofType = (...names: ReadonlyArray<string>) => usable.filter((at) => names.includes(columns[at]!.type.name))
  const singly = (positions: Key): Array<Key> => positions.map((at) => [at])
  const isFirstOrShorter = (a: number, b: number): number =>
    a === 0 || b === 0 || evidence[a]!.filled < ROWS_THAT_PROVE ? a - b : evidence[a]!.longest - evidence[b]!.longest

  const codes = ofType("string", "integer", "decimal").filter((at) => isNamedLikeCode(evidence[at]!.name))
  const times = ofType("date", "timestamp")
  const words = ofType("string")
  // When a leading code repeats, a number that happens to tell its rows apart is a measurement, and will change.
  const isFaultyCode = evidence.length > 0 && isNamedLikeCode(evidence[0]!.name)
  const discrete = ofType("string", "integer", "date", "timestamp").filter(
    (at) =>
      !isFaultyCode ||
      columns[at]!.type.name !== "integer" ||
      codes.includes(at) ||
      /year|month|week|day/i.test(evidence[at]!.name)
  )
  const combined = (positions: Key, size: number) =>
    combinations(positions.toSorted((a, b) => a - b).slice(0, MOST_COMBINED_COLUMNS), size)
  const ranked = [
    ...singly(codes.filter((at) => /^(?:id|key|code|uuid)$/.test(snakeCase(evidence[at]!.name)))),
    ...singly(codes.toSorted(isFirstOrShorter)),
    ...singly(discrete.filter((at) => at === 0 && (!evidence[at]!.hasSpaces || times.includes(at)))),
    ...combined(codes, 2),
    ...singly(words.filter((at) => !evidence[at]!.hasSpaces)),
    ...singly(words),
    ...combined([...codes, ...times], 2),
    ...combined(discrete, 2),
    ...singly(discrete),
    ...combined(discrete, 3),
    ...singly(isFaultyCode ? [] : usable)
  ]
  return [...new Map(ranked.map((key) => [String(key), key])).values()]
}

export const keyText = (key: Key, cells: ReadonlyArray<string>): string =>
  key.length === 1
    ? cells[key[0]!]!.normalize("NFC")
    : key
        .map((at) => cells[at])
        .join("\0")
        .normalize("NFC")
