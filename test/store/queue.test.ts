import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import { beforeEach, expect, test, vi } from "vitest"
import { JobHandlersLive } from "../../layers/jobs/JobHandlersLive.js"
import { HANDLERS } from "../../layers/jobs/registry.js"
import { EventsLive, SyncLive } from "../../programs/layers.js"
import { Database } from "../../services/Database.js"
import { JobHandlers } from "../../services/JobHandlers.js"
import { JobQueue } from "../../services/JobQueue.js"
import { Reviews } from "../../services/Reviews.js"
import { sourceLock } from "../../services/RunJournal.js"
import { lines } from "../support/schemas.js"
import { useStore } from "../support/store.js"

const store = useStore()
const NAMED = { code: "string", name: "string" }
beforeEach(() => store.sql("TRUNCATE lorebase.jobs, lorebase.workers RESTART IDENTITY"))

const newQueue = async (environment) => {
  const project = await store.project(NAMED, { environment })
  const queue = await project.run(JobQueue)
  const claim = async (wanted = 1) => (await project.run(queue.exchange([], wanted))).claimed
  const states = async () => (await project.jobs()).reverse().map(({ attempts, status }) => `${status} ${attempts}`)
  return { ...project, queue, claim, states }
}
const silence = (table) => store.sql(`UPDATE lorebase.${table} SET heartbeat_at = now() - interval '91 seconds'`)

test("a queued job is reused only for the same type, Domain and whole payload", async () => {
  const { claim, enqueue } = await newQueue()
  const real = { source: "feed", dry_run: false }
  expect(await Promise.all([1, 2, 3, 4].map(() => enqueue("source_sync", real)))).toEqual([1, 1, 1, 1])
  expect(await enqueue("source_sync", { dry_run: false, source: "feed" })).toBe(1)
  expect(await enqueue("source_sync", { ...real, dry_run: true })).toBe(2)
  expect(await enqueue("gc", real)).toBe(3)
  expect(await (await newQueue()).enqueue("source_sync", real)).toBe(4)
  // The one that is running may have read its input already.
  await claim()
  expect(await enqueue("source_sync", real)).toBe(5)
})

test("a job from a transaction that rolls back does not exist", async () => {
  const { queue, run, states } = await newQueue()
  await run(Effect.flatMap(Database, ({ rehearsal }) => rehearsal(queue.enqueue({ type: "gc", payload: {} }))))
  expect([await states(), await store.sql("SELECT FROM lorebase.jobs")]).toEqual([[], []])
})

test("claims go oldest first, to one claimant each, and leave what is not due or of another type", async () => {
  const { claim } = await newQueue({ LOREBASE__SCRIBE__WORKER__TYPES: "gc" })
  await store.sql(
    `INSERT INTO lorebase.jobs (type, run_after) VALUES ('gc', now() + interval '1 hour'), ('audit_verify', now())`
  )
  await store.sql(
    `INSERT INTO lorebase.jobs (type, run_after) SELECT 'gc', now() - n * interval '1 s' FROM generate_series(1, 41) n`
  )
  expect(await claim()).toMatchObject([{ id: 43 }])
  const ids = (await Promise.all(Array.from({ length: 10 }, () => claim(5)))).flat().map(({ id }) => id)
  expect(ids.toSorted((a, b) => a - b)).toEqual(Array.from({ length: 40 }, (_, index) => index + 3))
})

test("a listener hears of a new job", async () => {
  const { enqueue, queue, run } = await newQueue()
  const heard = vi.fn()
  const listening = await run(Effect.forkDaemon(queue.listen(heard)))
  await vi.waitFor(() => expect(heard).toHaveBeenCalledTimes(1), 10_000)
  await enqueue("gc")
  await vi.waitFor(() => expect(heard).toHaveBeenCalledTimes(2), 10_000)
  await run(Fiber.interrupt(listening))
})

test("a job without a heartbeat is reclaimed until it has used its attempts, and its old claim counts for nothing", async () => {
  const { claim, enqueue, queue, run, states } = await newQueue({ LOREBASE__STORE__JOBS__MAX_ATTEMPTS: "2" })
  await enqueue("gc")
  const [old] = await claim()
  expect(await run(queue.reclaimStale)).toEqual([])
  await silence("jobs")
  expect(await run(queue.reclaimStale)).toEqual([{ id: 1, type: "gc", status: "queued" }])
  const [current] = await claim()
  expect(await run(queue.heartbeat([old, current]))).toEqual(["1:2"])
  await expect(run(queue.fence(old))).rejects.toThrow("no longer has job 1")
  expect((await run(queue.exchange([{ ...old, status: "succeeded", refund: 0 }], 0))).recorded).toEqual([])
  await silence("jobs")
  await run(queue.reclaimStale)
  expect(await states()).toEqual(["failed 2"])
  await run(queue.retry(1))
  expect(await states()).toEqual(["queued 0"])
  await claim()
  await expect(run(queue.retry(1))).rejects.toThrow("is running")
})

test("a worker takes no job from itself after a time in which it could write no heartbeat", async () => {
  const { claim, enqueue, queue, run } = await newQueue()
  await enqueue("gc")
  await run(queue.heartbeat(await claim()))
  await Promise.all([silence("jobs"), silence("workers")])
  expect([await run(queue.evictStale), await run(queue.reclaimStale)]).toEqual([[], []])
  await store.sql("UPDATE lorebase.workers SET id = 'other'")
  await store.sql("UPDATE lorebase.jobs SET worker = 'other'")
  expect([await run(queue.evictStale), await run(queue.reclaimStale)]).toMatchObject([["other"], [{ id: 1 }]])
})

test("a result that quotes a NUL is stored", async () => {
  const { claim, enqueue, jobs, queue, run } = await newQueue()
  await enqueue("gc")
  await run(queue.exchange([{ ...(await claim())[0], status: "failed", result: { error: "a\0b" }, refund: 0 }], 0))
  expect(await jobs()).toMatchObject([{ status: "failed", result: { error: "a\ufffdb" } }])
})

test("a sync job lands its file, and can run twice", async () => {
  const { enqueue, jobs, rows, work, write } = await newQueue()
  write(lines("code,name", "a,1"))
  await enqueue("source_sync", { source: "feed", dry_run: true })
  await work()
  expect(await rows()).toEqual([])
  for (const times of [1, 2]) {
    await enqueue("source_sync", { source: "feed" })
    await work()
    expect((await jobs())[0]).toMatchObject({ status: "succeeded", result: { added: 2 - times, trigger: "manual" } })
  }
  expect(await rows()).toEqual([["a", "1"]])
})

test.each([
  ["source_sync", { source: "fed" }, "Did you mean feed?"],
  ["source_sync", { source: "feed" }, "items.csv"],
  ["source_sync", { source: "feed", dryrun: true }, "Did you mean dry_run?"],
  ["frobnicate", {}, "no job type"]
])("a %s job with %j fails at once, and says why", async (type, payload, error) => {
  const { enqueue, jobs, work } = await newQueue()
  await enqueue(type, payload)
  expect(await work()).toEqual({ failed: 1 })
  expect(await jobs()).toMatchObject([
    { status: "failed", attempts: 1, result: { error: expect.stringContaining(error) } }
  ])
})

test("a sync job whose Source is busy waits, and keeps its attempts", async () => {
  const { enqueue, run, states, work } = await newQueue()
  const [{ id }] = await store.sql("SELECT max(id) AS id FROM lorebase.sources")
  await enqueue("source_sync", { source: "feed" })
  const whileLocked = Effect.flatMap(Database, ({ tryLock }) =>
    Effect.zipRight(
      tryLock(sourceLock(id)),
      Effect.promise(() => work(1))
    )
  )
  expect([await run(Effect.scoped(whileLocked)), await states()]).toEqual([{ snoozed: 1 }, ["queued 0"]])
})

test("audit_verify names the first broken entry", async () => {
  const { domain, enqueue, jobs, work } = await newQueue()
  await enqueue("audit_verify")
  expect(await work()).toEqual({ succeeded: 1 })
  await store.sql(
    "UPDATE lorebase.audit_entries SET actor = 'x' WHERE seq = 2 AND domain_id = (SELECT id FROM lorebase.domains WHERE name = $1)",
    [domain]
  )
  await enqueue("audit_verify")
  await work()
  expect((await jobs())[0]).toMatchObject({
    status: "failed",
    result: { error: expect.stringContaining(`${domain} is broken: entry 2`) }
  })
})

test("a worker that is back from an outage gives the others time before it evicts them", async () => {
  const { queue, run } = await newQueue()
  await run(queue.heartbeat([]))
  await store.sql("INSERT INTO lorebase.workers VALUES ('other', 'host', 1, 1, '{}')")
  await silence("workers")
  expect(await run(queue.evictStale)).toEqual([])
  await run(queue.heartbeat([]))
  expect(await run(queue.evictStale)).toEqual([])
  await store.sql("UPDATE lorebase.workers SET resumed_at = resumed_at - interval '46 seconds'")
  expect(await run(queue.evictStale)).toEqual(["other"])
})

test.each(["source_sync", "store.materialize", "store.branch_delete", "gc"])(
  "a %s job that its worker has lost changes no row",
  async (type) => {
    const { call, claim, enqueue, rows, run, set, storedRows, sync, write } = await newQueue({
      LOREBASE__STORE__MATERIALIZE__ASYNC_COPY_MIN_ROWS: "0",
      LOREBASE__STORE__MATERIALIZE__ASYNC_DELETE_MIN_ROWS: "0"
    })
    await sync(lines("code,name", "a,1"))
    for (const branch of ["kept", "gone"]) await call(Reviews, "createBranch", { branch, copy: branch === "kept" })
    await set("b", { name: "2" }, { branch: "gone" })
    await call(Reviews, "deleteBranch", { branch: "gone" })
    write(lines("code,name", "a,2"))
    await enqueue("source_sync", { source: "feed" })
    await enqueue("gc")
    const job = (await claim(4)).find((claimed) => claimed.type === type)
    const handlers = Layer.provide(JobHandlersLive(HANDLERS), [SyncLive, EventsLive])
    const stateAfter = async (held) => {
      await run(
        Effect.provide(
          Effect.flatMap(JobHandlers, ({ run }) => run(held)),
          handlers
        )
      )
      return [await rows(), await storedRows(), await storedRows("copies")]
    }
    const untouched = [[["a", "1"]], 2, 0]
    expect(await stateAfter({ ...job, claim: 0 })).toEqual(untouched)
    expect(await stateAfter(job)).not.toEqual(untouched)
  }
)
