import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import xxhash from "xxhash-wasm"
import { type Digester, digester } from "../../src/sync/digests.js"
import { type Draft, isLastWritten, replaces } from "./Draft.js"

export const digesterFor = ({ input, plan, sql }: Draft): Effect.Effect<Digester, SqlError> =>
  Effect.gen(function* () {
    const [installation] = yield* sql<{ digest_key: Buffer }>`SELECT digest_key FROM lorebase.installation`
    return digester(yield* Effect.promise(() => xxhash()), installation!.digest_key, [plan.fingerprint, input.layout])
  })

/** Digests come packed by the thousand: a result row for each would cost the driver more than the whole scan. */
const packedDigests = (
  { database, sql }: Draft,
  rows: string,
  parameters: ReadonlyArray<unknown> = []
): Effect.Effect<Array<Uint8Array>, SqlError> =>
  database
    .transaction(
      sql.unsafe<{ part: Buffer }>(
        `SELECT string_agg(digest, '') AS part FROM (${rows}) c GROUP BY locator >> 14`,
        parameters
      )
    )
    .pipe(Effect.map((parts) => parts.map(({ part }) => part)))

export const lastWrittenDigests = (draft: Draft): Effect.Effect<Array<Uint8Array>, SqlError> =>
  packedDigests(draft, `SELECT digest, locator FROM ${draft.live} c WHERE ${isLastWritten(draft)}`)

/** Of the rows last written, those whose key is staged or belongs to a failed row. */
export const contestedDigests = (
  draft: Draft,
  failedKeys: ReadonlyArray<string>
): Effect.Effect<Array<Uint8Array>, SqlError> =>
  packedDigests(
    draft,
    `SELECT c.digest, c.locator FROM ${draft.live} s, ${draft.live} c WHERE ${replaces(draft)}
     UNION ALL
     SELECT digest, locator FROM ${draft.live} c WHERE key = ANY ($1::text[]) AND ${isLastWritten(draft)}`,
    [failedKeys]
  )
