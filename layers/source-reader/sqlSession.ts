/** A driver's connection under Effect: every wait ends with the connection, with its time limit, or on interruption. */
import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import { Socket } from "node:net"
import { firstOf } from "../../services/firstOf.js"
import { type ReadError, SourceUnavailable, SourceUnreadable } from "../../services/SourceReader.js"
import { type Diagnosis, failureOf, type Phase } from "../../src/sql/failures.js"
import type { RowBatch } from "../../src/sync/rows.js"
import type { Connection, SqlDriver, Target } from "./SqlDriver.js"

export interface SqlSession {
  readonly ask: <A>(question: (connection: Connection) => Promise<A>) => Effect.Effect<A, ReadError>
  readonly rows: (...what: Parameters<Connection["rows"]>) => Stream.Stream<RowBatch, ReadError>
  /** A statement was begun and not read to its end, so the connection can take no other. */
  readonly isBusy: () => boolean
}

const KEEP_ALIVE_MS = 10_000
const LEAVE_TAKING = "2 seconds"

export const openSession = (
  driver: SqlDriver,
  target: Target,
  label: string
): Effect.Effect<SqlSession, ReadError, Scope> =>
  Effect.gen(function* () {
    const { connect_timeout_s, statement_timeout_ms } = target.settings
    const lost = yield* Deferred.make<never, unknown>()
    const sockets = yield* Effect.acquireRelease(Effect.succeed<Array<Socket>>([]), (all) =>
      Effect.sync(() => all.forEach((socket) => socket.destroy()))
    )
    const newSocket = (): Socket => {
      const socket = new Socket().setKeepAlive(true, KEEP_ALIVE_MS).setNoDelay(true)
      sockets.push(socket.on("error", () => undefined))
      return socket
    }
    const onLost = (error: unknown): void => Deferred.unsafeDone(lost, Effect.fail(error))

    const wait = <A>(phase: Phase, milliseconds: number, start: () => Promise<A>): Effect.Effect<A, ReadError> => {
      const explain = (error: unknown, diagnosis: Diagnosis = driver.diagnose(error)): ReadError => {
        const { mayPass, message } = failureOf(error, diagnosis, phase, `scribe.sources.${driver.section}`)
        return new (mayPass ? SourceUnavailable : SourceUnreadable)({ message: `${label}: ${message}` })
      }
      const onTimeout = (): ReadError => explain(undefined, { cause: "timeout" })
      if (milliseconds <= 0) return onTimeout()
      return firstOf(
        Effect.tryPromise({ try: start, catch: explain }),
        Effect.timeoutFail(Effect.mapError(Deferred.await(lost), explain), { duration: milliseconds, onTimeout })
      )
    }

    let isBusy = false
    const connection = yield* wait("connecting", connect_timeout_s * 1000, () =>
      driver.connect(target, { newSocket, onLost })
    )
    yield* Effect.addFinalizer(() =>
      Effect.tryPromise(() => connection.close(isBusy)).pipe(
        // A server that has restarted gives the session's number to someone else.
        Effect.unlessEffect(Deferred.isDone(lost)),
        Effect.interruptible,
        Effect.timeout(LEAVE_TAKING),
        Effect.ignore
      )
    )
    return {
      isBusy: () => isBusy,
      ask: (question) =>
        wait("describing", statement_timeout_ms, async () => {
          isBusy = true
          return question(connection).finally(() => (isBusy = false))
        }),
      rows: (...what) =>
        Stream.flatMap(Clock.currentTimeMillis, (started) => {
          isBusy = true
          const batches = connection.rows(...what)
          return Stream.unfoldEffect(undefined, () =>
            Effect.gen(function* () {
              const left = started + statement_timeout_ms - (yield* Clock.currentTimeMillis)
              const next = yield* wait("reading", left, () => batches.next())
              isBusy = !next.done
              return next.done ? Option.none() : Option.some([next.value, undefined] as const)
            })
          )
        })
    }
  })
