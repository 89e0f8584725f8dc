import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Mailbox from "effect/Mailbox"
import * as Stream from "effect/Stream"
import type { RevisionDiscarded } from "../../services/Revisions.js"
import type { MappedBatch } from "../../src/mapping/rows.js"
import { copyColumns, copyEncoder } from "../../src/store/copyText.js"
import type { Digester } from "../../src/sync/digests.js"
import { RepeatFinder } from "../../src/sync/RepeatFinder.js"
import type { RowError } from "../../src/sync/rows.js"
import type { Draft } from "./Draft.js"

/** How far reading may run ahead of writing, in the reader's batches. */
const WAITING_BATCHES = 24
const MOST_UNWRITTEN_BYTES = 8 * 1024 * 1024

export interface Written {
  readonly rows: number
  /** False only when no two of them have one key. */
  readonly mayRepeatKeys: boolean
  readonly errors: ReadonlyArray<RowError>
}

/**
 * Copies the rows into `live` under the pending Revision, while the next ones are read.
 * Each transaction is short and never waits for the input, so the embedded engine stays free for others.
 */
export const stageRows = <E>(
  draft: Draft,
  batches: Stream.Stream<MappedBatch, E>,
  digest: Digester,
  commitBatch: number
): Effect.Effect<Written, E | RevisionDiscarded | SqlError> =>
  Effect.gen(function* () {
    const { database, domain, live, plan, rev, revisions, source } = draft
    const encode = copyEncoder(plan, { rev, branch: domain.mainBranch, source: source.number }, digest)
    const statement = `COPY ${live} (${copyColumns(plan)}) FROM STDIN`
    const written = { rows: 0, errors: new Array<RowError>() }
    const keys = new RepeatFinder()

    const encoded = Stream.map(batches, (batch) => {
      const rows = batch.rows.splice(0)
      for (const error of batch.errors) written.errors.push(error)
      for (const { key } of rows) keys.add(key)
      written.rows += rows.length
      return { rows: rows.length, bytes: encode(rows) }
    })
    const mailbox = yield* Mailbox.fromStream(
      Stream.filter(encoded, ({ rows }) => rows > 0),
      { capacity: WAITING_BATCHES }
    )

    for (let isDone = false; !isDone;) {
      const data: Array<Uint8Array> = []
      for (let [rows, size] = [0, 0]; !isDone && rows < commitBatch && size < MOST_UNWRITTEN_BYTES;) {
        const [waiting, done] = yield* mailbox.takeAll
        isDone = done
        for (const batch of waiting) {
          data.push(batch.bytes)
          rows += batch.rows
          size += batch.bytes.length
        }
      }
      if (data.length > 0) {
        yield* database.transaction(Effect.zipRight(revisions.pin(rev), database.copyIn(statement, data)))
      }
    }
    return { ...written, mayRepeatKeys: keys.repeats() > 0 }
  }).pipe(Effect.scoped)
