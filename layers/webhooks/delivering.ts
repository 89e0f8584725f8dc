import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { RuntimeFiber } from "effect/Fiber"
import * as FiberMap from "effect/FiberMap"
import { Database } from "../../services/Database.js"
import { firstOf } from "../../services/firstOf.js"
import { Http, type HttpSession } from "../../services/Http.js"
import { Settings } from "../../services/Settings.js"
import { type Answer, verdictOn } from "../../src/webhooks/retries.js"
import { signedMessage } from "../../src/webhooks/signing.js"
import { metrics } from "../../src/worker/metrics.js"
import { type Delivery, dueEvents, fanOut, type Receiver, receiversWithDueEvents, record } from "./deliveries.js"
import { keyFrom } from "./subscriptions.js"

const LOOK_AGAIN = "500 millis"

const post = (session: HttpSession, to: Receiver, delivery: Delivery) =>
  Effect.gen(function* () {
    const message = signedMessage(
      yield* keyFrom(to.secret),
      to.message_prefix,
      delivery,
      yield* Clock.currentTimeMillis
    )
    const { retryAfter_s, status } = yield* session.send({ url: to.url, method: "POST", ...message })
    return { status, retryAfter_s }
  }).pipe(
    Effect.scoped,
    Effect.catchAll(({ message }) => Effect.succeed<Answer>({ error: message }))
  )

/**
 * Each receiver has a lane, in which its events go one by one, oldest first. While any lane is busy the pass keeps looking
 * for new events, so a receiver that hangs holds up no other, and all of them together take one slot.
 */
export const deliver = Effect.fn("Webhooks.deliver")(function* () {
  const counts = { delivered: 0, retrying: 0, failed: 0 }
  const lock = yield* (yield* Database).tryLock("webhooks")
  if (lock === undefined) return { ...counts, hasMore: false }
  const rules = (yield* Settings).webhooks
  const end = (yield* Clock.currentTimeMillis) + rules.pass_s * 1000
  const isOver = Effect.map(Clock.currentTimeMillis, (now) => now > end)

  const lane = Effect.fnUntraced(function* (to: Receiver) {
    const session = yield* (yield* Http).session(rules, "webhooks")
    for (const delivery of yield* dueEvents(to)) {
      const verdict = verdictOn(yield* post(session, to, delivery), delivery.attempts + 1, rules)
      if (!(yield* Effect.uninterruptible(record(to, delivery, verdict)))) return
      const outcome = verdict.status === "pending" ? "retrying" : verdict.status
      counts[outcome]++
      yield* metrics.deliveries({ outcome })
      if (verdict.error !== null) {
        yield* Effect.logWarning(verdict.error, { webhook: to.id, event: delivery.id, outcome })
      }
      if (verdict.receiver !== "open" || (yield* isOver)) return
    }
  }, Effect.scoped)

  const lanes = yield* FiberMap.make<number, void, Effect.Effect.Error<ReturnType<typeof lane>>>()
  const aLaneEnded = yield* Effect.makeLatch()
  const pass = Effect.gen(function* () {
    let lastLanes: Array<RuntimeFiber<void, unknown>> | undefined
    for (;;) {
      yield* aLaneEnded.close
      const hasMoreEvents = yield* fanOut()
      const due = yield* receiversWithDueEvents
      const hasMore = hasMoreEvents || due.length > 0
      if (!hasMore && (yield* FiberMap.size(lanes)) === 0) return { ...counts, hasMore }
      // Once its time is over it waits for the requests that are under way, and serves the other receivers meanwhile.
      if (yield* isOver) lastLanes ??= Array.from(lanes, ([, fiber]) => fiber)
      if (lastLanes?.every((fiber) => fiber.unsafePoll() !== null)) {
        // What is cut off after this costs no attempt, and is the next pass's first.
        yield* Effect.timeoutOption(FiberMap.awaitEmpty(lanes), LOOK_AGAIN)
        return { ...counts, hasMore: true }
      }
      for (const to of due.filter(({ id }) => !FiberMap.unsafeHas(lanes, id))) {
        const fiber = yield* FiberMap.run(lanes, to.id, lane(to))
        fiber.addObserver(() => aLaneEnded.unsafeOpen())
      }
      if (!hasMoreEvents) yield* Effect.timeoutOption(aLaneEnded.await, LOOK_AGAIN)
    }
  })
  return yield* firstOf(pass, firstOf(Effect.zipRight(FiberMap.join(lanes), Effect.never), lock.lost))
}, Effect.scoped)
