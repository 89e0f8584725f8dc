import { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { JobQueue } from "../../services/JobQueue.js"
import { claimKey } from "../../src/worker/jobs.js"

/** A queue in memory, on the Effect clock. It does not reuse identical jobs. While `isDown`, every call fails. */
export const JobQueueFake = () => {
  const fake = {
    jobs: [],
    beats: [],
    isDown: false,
    notify: () => undefined,
    add: (job) => fake.jobs.push({ id: fake.jobs.length + 1, claim: 0, attempts: 0, status: "queued", due: 0, ...job })
  }
  const call = (act) =>
    Effect.flatMap(Clock.currentTimeMillis, (now) =>
      fake.isDown ? new SqlError({ cause: new Error("down") }) : Effect.succeed(act(now))
    )
  const held = (claim) => fake.jobs.find((job) => job.status === "running" && claimKey(job) === claimKey(claim))
  const exchange = (outcomes, wanted, now) => {
    const recorded = outcomes.filter(held)
    for (const { delay = 0, refund, ...outcome } of recorded) {
      const job = held(outcome)
      Object.assign(job, outcome, { attempts: job.attempts - refund, due: now + delay * 1000 })
    }
    const claimed = fake.jobs
      .filter(({ due, status }) => status === "queued" && due <= now)
      .slice(0, wanted)
      .map((job) => ({
        ...Object.assign(job, { status: "running", claim: job.claim + 1, attempts: job.attempts + 1 })
      }))
    return { recorded: recorded.map(claimKey), claimed }
  }
  const layer = Layer.succeed(JobQueue, {
    enqueue: (job) => call((now) => fake.add({ ...job, queuedAt: now })),
    exchange: (outcomes, wanted) => call((now) => exchange(outcomes, wanted, now)),
    listen: (onJob) => Effect.suspend(() => ((fake.notify = onJob), Effect.never)),
    heartbeat: (claims) => call((now) => (fake.beats.push(now / 1000), claims.filter(held).map(claimKey))),
    leave: Effect.void,
    evictStale: Effect.succeed([]),
    reclaimStale: Effect.succeed([])
  })
  return Object.assign(fake, { layer })
}
