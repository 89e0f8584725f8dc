import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as TestClock from "effect/TestClock"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { WorkerLive } from "../../layers/worker/WorkerLive.js"
import { work } from "../../programs/worker.js"
import { JobHandlers } from "../../services/JobHandlers.js"
import { JobQueueFake } from "../fakes/JobQueueFake.js"
import { SchedulerFake } from "../fakes/SchedulerFake.js"
import { newFolder } from "../support/databases.js"
import { settingsIn } from "../support/store.js"

const DONE = { as: "succeeded", result: {} }
const after = (seconds, ending = DONE) => Effect.delay(Effect.succeed(ending), seconds * 1000)
/** The second step lets the worker's reports through, which wait for a turn of the event loop. */
const pass = (seconds) => Effect.zipRight(TestClock.adjust(seconds * 1000), TestClock.adjust(0))

/** A worker with the default settings, on jobs that carry their own handlers. */
const started = Effect.fnUntraced(function* (...handlers) {
  const [queue, folder, logs, events] = [JobQueueFake(), newFolder(), [], []]
  for (const run of handlers) queue.add({ type: "test", run })
  const fiber = yield* work.pipe(
    Effect.provide([WorkerLive, SchedulerFake(events)]),
    Effect.provide([
      queue.layer,
      Layer.succeed(JobHandlers, { run: (job) => job.run }),
      settingsIn(folder, { LOREBASE__SCRIBE__WORKER__LIVENESS_FILE: "live.json" }),
      Logger.replace(
        Logger.defaultLogger,
        Logger.make(({ message: [message, fields] }) => logs.push({ message, ...fields }))
      )
    ]),
    Effect.forkDaemon
  )
  // Its grace runs on the test's clock too.
  yield* Effect.addFinalizer(() =>
    Fiber.interruptFork(fiber).pipe(Effect.zipRight(pass(40)), Effect.zipRight(Fiber.await(fiber)))
  )
  while (queue.beats.length === 0) yield* pass(0)
  yield* pass(0)
  return {
    queue,
    fiber,
    events,
    file: join(folder, "live.json"),
    liveness: () => JSON.parse(readFileSync(join(folder, "live.json"), "utf8")),
    states: () => queue.jobs.map(({ attempts, status }) => `${status} ${attempts}`),
    logged: () => logs.flatMap(({ status }) => status ?? [])
  }
})

it.scoped("a worker claims only for its free slots", () =>
  Effect.gen(function* () {
    const { states } = yield* started(after(10), after(20), after(5), after(5))
    expect(states()).toEqual(["running 1", "running 1", "queued 0", "queued 0"])
    yield* pass(10)
    expect(states()).toEqual(["succeeded 1", "running 1", "running 1", "queued 0"])
    yield* pass(10)
    expect(states()).toEqual(Array(4).fill("succeeded 1"))
  })
)

it.scoped("a notification starts a job at once, and polling finds one within 2 s without it", () =>
  Effect.gen(function* () {
    const { queue, states } = yield* started()
    queue.add({ type: "test", run: after(0) })
    yield* pass(1.9)
    expect(states()).toEqual(["queued 0"])
    yield* pass(0.1)
    queue.add({ type: "test", run: after(0) })
    queue.notify()
    yield* pass(0)
    expect(states()).toEqual(["succeeded 1", "succeeded 1"])
  })
)

it.scoped("a failure is retried each minute for three attempts, a permanent one never, and a snooze is free", () =>
  Effect.gen(function* () {
    const result = { error: "no" }
    const { states } = yield* started(
      after(0, { as: "retried", result }),
      after(0, { as: "failed", result }),
      after(0, { as: "snoozed", seconds: 20 })
    )
    yield* pass(59)
    expect(states()).toEqual(["queued 1", "failed 1", "queued 0"])
    yield* pass(1)
    expect(states()).toEqual(["queued 2", "failed 1", "queued 0"])
    yield* pass(61)
    expect(states()).toEqual(["failed 3", "failed 1", "queued 0"])
  })
)

it.scoped("an outcome that the store refuses is written once more, a second later", () =>
  Effect.gen(function* () {
    const { logged, queue, states } = yield* started(after(5))
    queue.isDown = true
    yield* pass(5.9)
    queue.isDown = false
    expect(states()).toEqual(["running 1"])
    yield* pass(0.1)
    expect([states(), logged()]).toEqual([["succeeded 1"], ["succeeded"]])
  })
)

it.scoped("after a second refusal the job is left to be reclaimed, and the slots go on", () =>
  Effect.gen(function* () {
    const { liveness, logged, queue, states } = yield* started(after(5), after(5), after(0))
    queue.isDown = true
    yield* pass(7)
    queue.isDown = false
    yield* pass(3)
    expect(states()).toEqual(["running 1", "running 1", "succeeded 1"])
    expect([logged(), liveness().running]).toEqual([["unrecorded", "unrecorded", "succeeded"], 0])
  })
)

it.scoped("heartbeats go on while every slot is busy, and a job that was taken away is cancelled at the next", () =>
  Effect.gen(function* () {
    let isCancelled = false
    const taken = Effect.onInterrupt(Effect.never, () => Effect.sync(() => (isCancelled = true)))
    const { logged, queue, states } = yield* started(taken, Effect.never, after(0))
    yield* pass(70)
    queue.jobs[0].claim++
    yield* pass(19)
    expect([queue.beats, isCancelled]).toEqual([[0, 30, 60], false])
    yield* pass(1)
    expect([isCancelled, logged()]).toEqual([true, ["lost", "succeeded"]])
    expect(states()).toEqual(["running 1", "running 1", "succeeded 1"])
  })
)

it.scoped("a slot that dies is started again after the poll interval, and its job is retried", () =>
  Effect.gen(function* () {
    const { liveness, queue, states } = yield* started(
      Effect.delay(Effect.dieMessage("a bug"), 9000),
      Effect.never,
      after(0)
    )
    yield* pass(10)
    expect([liveness().slots, states()]).toEqual([1, ["queued 1", "running 1", "queued 0"]])
    expect(queue.jobs[0].result.error).toContain("a bug")
    yield* pass(10)
    expect([liveness().slots, states()]).toEqual([2, ["queued 1", "running 1", "succeeded 1"]])
  })
)

it.scoped("stopping hands the lead over, claims no more, gives jobs 30 s, and releases the rest for free", () =>
  Effect.gen(function* () {
    const { events, fiber, file, queue, states } = yield* started(after(29), Effect.never, after(0))
    yield* Fiber.interruptFork(fiber)
    yield* pass(29.5)
    expect(events).toEqual(["leads", "steps down"])
    expect([states(), existsSync(file)]).toEqual([["succeeded 1", "running 1", "queued 0"], true])
    yield* pass(0.5)
    yield* Fiber.await(fiber)
    expect([states(), existsSync(file)]).toEqual([["succeeded 1", "queued 0", "queued 0"], false])
    expect(queue.jobs.map(({ claim }) => claim)).toEqual([1, 1, 0])
  })
)

it.scoped("a handler that will not stop is released 5 s after it was cancelled", () =>
  Effect.gen(function* () {
    const { fiber, logged, states } = yield* started(Effect.uninterruptible(after(3600)))
    yield* Fiber.interruptFork(fiber)
    yield* pass(34.9)
    expect(states()).toEqual(["running 1"])
    yield* pass(0.1)
    yield* Fiber.await(fiber)
    expect([states(), logged()]).toEqual([["queued 0"], ["released"]])
  })
)

it.scoped("the liveness file says when the store was last reached", () =>
  Effect.gen(function* () {
    const { liveness, queue } = yield* started(Effect.never)
    yield* pass(5)
    queue.isDown = true
    yield* pass(15)
    expect(liveness()).toMatchObject({
      written_at: "1970-01-01T00:00:20.000Z",
      store_reached_at: "1970-01-01T00:00:04.000Z",
      slots: 2,
      running: 1
    })
  })
)
