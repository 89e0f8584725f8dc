import { SqlError } from "@effect/sql/SqlError"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import { expect, test, vi } from "vitest"
import { Catalog } from "../../services/Catalog.js"
import { Database } from "../../services/Database.js"
import { JobQueue } from "../../services/JobQueue.js"
import { RunJournal } from "../../services/RunJournal.js"
import { SourceChanged } from "../../services/SourceReader.js"
import { Upkeep } from "../../services/Upkeep.js"
import { CommitPipelineFake } from "../fakes/CommitPipelineFake.js"
import { SourceReaderFake } from "../fakes/SourceReaderFake.js"
import { lines } from "../support/schemas.js"
import { useStore } from "../support/store.js"

const store = useStore()
const NAMED = { code: "string", name: "string" }
const TABLE = [
  ["code", "name"],
  ["a", "new"],
  ["c", "3"]
]
const BEFORE = [
  ["a", "1"],
  ["b", "2"]
]

const loaded = async () => {
  const project = await store.project(NAMED, { environment: { LOREBASE__SCRIBE__SOURCES__COMMIT_BATCH: "1" } })
  await project.sync(lines("code,name", "a,1", "b,2"))
  return project
}

/** A run whose rows are staged, and whose input stays open until `resume`. */
const pausedRun = async ({ run, storedRows, syncing }, wrap = (effect) => effect, request = {}) => {
  const gate = Effect.runSync(Deferred.make())
  const fiber = await run(
    Effect.forkDaemon(wrap(syncing({ reader: SourceReaderFake(TABLE, Deferred.await(gate)), ...request })))
  )
  await vi.waitFor(async () => expect(await storedRows()).toBe(4), { timeout: 30_000 })
  return {
    resume: () => run(Effect.zipRight(Deferred.succeed(gate, undefined), Fiber.join(fiber))),
    end: () => run(Fiber.join(fiber)),
    interrupt: () => run(Fiber.interrupt(fiber))
  }
}

const statesOf = async ({ domain }) =>
  (
    await store.sql(
      `SELECT r.state FROM lorebase.sync_runs r JOIN lorebase.sources s ON s.id = source_id
     JOIN lorebase.domains d ON d.id = domain_id WHERE d.name = $1 ORDER BY r.id`,
      [domain]
    )
  ).map(({ state }) => state)

test("readers see none of a run until all of it lands, and a second run is turned away", async () => {
  const project = await loaded()
  const { resume } = await pausedRun(project)
  expect(await project.rows()).toEqual(BEFORE)
  expect(await store.sql(`SELECT count(*) FROM ${project.domain}.item_history`)).toEqual([{ count: 2 }])
  await expect(project.sync()).rejects.toThrow("under way already")
  expect(await resume()).toMatchObject({ added: 1, changed: 1, removed: 1 })
  expect(await project.rows()).toEqual(TABLE.slice(1))
})

test("an edit made while a run is staged is asked about, not overwritten", async () => {
  const project = await loaded()
  const { resume } = await pausedRun(project)
  await project.set("a", { name: "mine" })
  await project.set("c", { name: "mine too" })
  expect(await resume()).toMatchObject({ merge: "partial", conflicts: 2 })
  expect(await project.rows()).toEqual([
    ["a", "mine"],
    ["c", "mine too"]
  ])
})

test("an interrupted run leaves no row behind", async () => {
  const project = await loaded()
  await (await pausedRun(project)).interrupt()
  expect([await project.rows(), await project.storedRows(), await statesOf(project)]).toEqual([
    BEFORE,
    2,
    ["succeeded", "cancelled"]
  ])
})

test("an input that fails at its end lands nothing", async () => {
  const project = await loaded()
  const reader = SourceReaderFake(TABLE, Effect.fail(new SourceChanged({ input: "fake" })))
  expect(await project.sync(undefined, { reader })).toMatchObject({
    status: "failed",
    error: expect.stringContaining("changed while it was read")
  })
  expect([await project.rows(), await project.storedRows()]).toEqual([BEFORE, 2])
})

test("a run that lost its lock cannot commit over the run that took its place", async () => {
  const project = await loaded()
  const withoutLock = Effect.provide(
    Layer.effect(
      Database,
      Effect.map(Database, (real) => ({ ...real, tryLock: () => Effect.succeed({ lost: Effect.never }) }))
    )
  )
  const { resume } = await pausedRun(project, withoutLock)
  expect(await project.sync(lines("code,name", "a,1", "b,later"))).toMatchObject({ changed: 1, merge: "merged" })
  expect(await resume()).toMatchObject({ status: "failed" })
  expect([await project.rows(), await project.storedRows()]).toEqual([
    [
      ["a", "1"],
      ["b", "later"]
    ],
    2
  ])
})

test("a run does not land under a schema other than its own", async () => {
  const project = await loaded()
  const { resume } = await pausedRun(project)
  await project.apply({ code: "string", name: "integer" })
  expect(await resume()).toMatchObject({ status: "failed", error: expect.stringContaining("changed during the run") })
  expect([await project.rows(), await project.storedRows()]).toEqual([BEFORE, 2])
})

test("a file whose commit failed is not taken for landed", async () => {
  const project = await loaded()
  const pipeline = CommitPipelineFake(Effect.fail(new SqlError({ cause: new Error("connection reset") })))
  const failed = await project.sync(lines("code,name", "a,1", "b,changed"), { pipeline })
  expect(failed).toMatchObject({ status: "failed", rows_read: 2, error: expect.stringContaining("connection reset") })
  expect(await project.sync()).toMatchObject({ changed: 1, merge: "merged" })
})

const cancel = ({ domain, run }, id) =>
  run(
    Effect.gen(function* () {
      const [journal, found] = [yield* RunJournal, yield* (yield* Catalog).domain(domain)]
      yield* journal.cancel(found, id ?? (yield* journal.list(found, undefined, 1))[0].run, "operator")
    })
  )

test.each(["end", "resume"])("a run that is cancelled from outside lands nothing, when left to %s", async (then) => {
  const project = await loaded()
  const paused = await pausedRun(project)
  await cancel(project)
  const report = await paused[then]()
  expect(report.status).toBe("cancelled")
  expect([await project.rows(), await project.storedRows()]).toEqual([BEFORE, 2])
  await expect(cancel(project, report.run)).rejects.toThrow("has ended already (cancelled)")
})

test("a worker that lost its job cannot commit its run, though it still has the Source's lock", async () => {
  const project = await loaded()
  await project.enqueue("source_sync")
  const queue = await project.run(JobQueue)
  const [job] = (await project.run(queue.exchange([], 1))).claimed
  const { resume } = await pausedRun(project, undefined, { fence: queue.fence(job) })
  await store.sql("UPDATE lorebase.jobs SET claims = claims + 1")
  expect(await resume()).toMatchObject({ status: "cancelled" })
  expect([await project.rows(), await project.storedRows()]).toEqual([BEFORE, 2])
})

test("garbage collection leaves a run that is under way alone", async () => {
  const project = await loaded()
  const { resume } = await pausedRun(project)
  expect(await project.run(Effect.flatMap(Upkeep, ({ collect }) => collect(project.domain)))).toMatchObject({
    abandoned_revisions: 0
  })
  expect(await resume()).toMatchObject({ merge: "merged" })
  expect(await project.rows()).toEqual(TABLE.slice(1))
})
