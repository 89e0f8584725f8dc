import * as Effect from "effect/Effect"
import { Branches } from "../../services/Branches.js"
import { Catalog } from "../../services/Catalog.js"
import { CommitPipeline } from "../../services/CommitPipeline.js"
import { type Fence, JobQueue } from "../../services/JobQueue.js"
import { Settings } from "../../services/Settings.js"
import type { Branch, Domain } from "../../src/schema/model.js"
import { branchJob } from "../../src/worker/jobs.js"
import { deleting, inBatches } from "./batches.js"

const limits = Effect.map(Settings, ({ store }) => store.materialize)

/** Needs the Domain's lock. The branch may have been merged, deleted or copied since its job was queued. */
const copyBatch = Effect.fnUntraced(function* (domain: Domain, name: string) {
  const branches = yield* Branches
  const unfinished = yield* branches.uncopied(domain, name)
  if (unfinished === undefined) return { rows: 0, isDone: true }
  const { batch_rows } = yield* limits
  const { cursor, rows } = yield* (yield* CommitPipeline).copyBase(domain, unfinished, unfinished.cursor, batch_rows)
  yield* branches.saveCopyCursor(unfinished, cursor)
  return { rows, isDone: cursor === null }
})

const hasAtLeast = Effect.fnUntraced(function* (domain: Domain, branch: number, rows: number) {
  return (yield* (yield* CommitPipeline).countRows(domain, branch, rows)) >= rows
})

export const startCopy = Effect.fnUntraced(function* (domain: Domain, branch: Branch, requestedBy: string) {
  yield* (yield* Branches).markCopying(branch)
  if (yield* hasAtLeast(domain, domain.mainBranch, (yield* limits).async_copy_min_rows)) {
    return yield* (yield* JobQueue).enqueue({ ...branchJob("store.materialize", domain, branch), requestedBy })
  }
  return yield* Effect.as(inBatches(copyBatch(domain, branch.name)), null)
})

export const startPurge = Effect.fnUntraced(function* (domain: Domain, branch: Branch, requestedBy: string) {
  if (yield* hasAtLeast(domain, branch.id, (yield* limits).async_delete_min_rows)) {
    return yield* (yield* JobQueue).enqueue({ ...branchJob("store.branch_delete", domain, branch), requestedBy })
  }
  yield* (yield* CommitPipeline).clearBranch(domain, branch.id)
  return yield* Effect.as((yield* Branches).markPurged(branch.id), null)
})

export const copy = Effect.fnUntraced(function* (domain: string, branch: string, fence: Fence) {
  const batch = Effect.flatMap((yield* Catalog).locked(domain), (locked) => copyBatch(locked, branch))
  return yield* inBatches(Effect.zipLeft(batch, fence), (yield* limits).batches_per_job)
})

/** Without a name, of all deleted branches, and to the end. */
export const purge = Effect.fnUntraced(function* (domainName: string, name: string | undefined, fence: Fence) {
  const [catalog, branches, pipeline] = [yield* Catalog, yield* Branches, yield* CommitPipeline]
  const { batch_rows, batches_per_job } = yield* limits
  // Under the lock, so that a retype does not move the rows that a batch has picked.
  const remove = Effect.fnUntraced(function* (limit: number) {
    const domain = yield* catalog.locked(domainName)
    let rows = 0
    for (const branch of yield* branches.unpurged(domain, name)) {
      rows += yield* pipeline.clearBranch(domain, branch, limit - rows)
      if (rows === limit) break
      yield* branches.markPurged(branch)
    }
    return rows
  })
  return yield* inBatches(deleting(batch_rows, fence, remove), name === undefined ? Infinity : batches_per_job)
})
