import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { describe, expect, test } from "vitest"
import { checkSchema } from "../../src/schema/check.js"
import { storableJson } from "../../src/text/storableJson.js"
import { verdictOn } from "../../src/webhooks/retries.js"
import { nextFiring } from "../../src/worker/cron.js"
import { isOverdue } from "../../src/worker/health.js"
import { livenessFault } from "../../src/worker/liveness.js"
import { itemSchema } from "../support/schemas.js"

describe("cron", () => {
  const CHANGES = [
    ["Europe/Berlin", "2027-03-28"],
    ["Europe/Berlin", "2027-10-31"],
    ["America/New_York", "2027-03-14"],
    ["America/New_York", "2027-11-07"],
    ["America/Santiago", "2027-04-04"],
    ["America/Santiago", "2027-09-05"],
    ["Australia/Lord_Howe", "2027-04-04"],
    ["Australia/Lord_Howe", "2027-10-03"],
    ["Pacific/Chatham", "2027-04-04"],
    ["Pacific/Chatham", "2027-09-26"]
  ]

  test("a daily time fires once on each local day around a change of the clocks, however late it is noticed", () => {
    const cases = [fc.constantFrom(...CHANGES), fc.constantFrom(23, 0, 1, 2, 3, 4), fc.nat(59), fc.nat(7_200_000)]
    fc.assert(
      fc.property(...cases, ([timeZone, day], hour, minute, lateness) => {
        const dayOf = (time) => Date.parse(new Date(time).toLocaleDateString("en-CA", { timeZone })) / 86_400_000
        const firings = [nextFiring(`${minute} ${hour} * * *`, Date.parse(day) - 3 * 86_400_000, timeZone)]
        while (firings.length < 6) {
          firings.push(nextFiring(`${minute} ${hour} * * *`, firings.at(-1) + lateness, timeZone))
        }
        expect(firings.map((time) => dayOf(time) - dayOf(firings[0]))).toEqual([0, 1, 2, 3, 4, 5])
      })
    )
  })

  test("an expression that fires in every hour keeps its pace through a change", () => {
    fc.assert(
      fc.property(fc.constantFrom(...CHANGES), fc.nat(3 * 96), ([timeZone, day], quarter) => {
        const firing = Date.parse(day) - 86_400_000 + quarter * 900_000
        expect(nextFiring("*/15 * * * *", firing, timeZone) - firing).toBe(900_000)
      })
    )
    const yearly = nextFiring("0 * 1 1 *", Date.parse("2027-02-01"), "Europe/Berlin")
    expect(new Date(yearly).toISOString()).toBe("2027-12-31T23:00:00.000Z")
  })

  test.each([
    [{ schedule: "0 2" }, "five fields"],
    [{ schedule: "61 * * * *" }, "five fields"],
    [{ schedule: "0 0 31 2 *" }, "can fire"],
    [{ schedule: "@daily", schedule_time_zone: "Mars/Olympus" }, "a time zone"],
    [{ schedule: "@daily", schedule_time_zone: "local" }, "a time zone"],
    [{ expect_every: "1 day" }, "P1D"],
    [{ expect_every: "PT0S" }, "P1D"]
  ])("%j is refused", (source, message) => {
    expect(
      Either.getOrThrow(Either.flip(checkSchema("s.yaml", itemSchema("d", { code: "string" }, { source })))).message
    ).toContain(message)
  })
})

test.each([
  ["P1M", "2027-02-28T00:00:00Z", false],
  ["P1M", "2027-02-28T00:00:01Z", true],
  ["PT90M", "2027-01-31T01:29:00Z", false],
  ["PT90M", "2027-01-31T01:31:00Z", true]
])("expected every %s since 31 January, at %s overdue is %s", (expect_every, now, expected) => {
  const facts = { source: { definition: { expect_every } }, createdAt: "2020-01-01T00:00:00Z" }
  expect(isOverdue({ ...facts, upToDateAt: "2027-01-31T00:00:00.000000Z" }, Date.parse(now))).toBe(expected)
})

test.each([
  [{}, {}, 30, undefined],
  [{}, {}, 31, "31.0 s old"],
  [{}, { maxAge: 60 }, 31, undefined],
  [{ slots: 0 }, {}, 0, "0 of the worker's slots"],
  [{}, { minSlots: 3 }, 0, "3 should be"],
  [{}, { maxStoreAge: 5 }, 6, "for 6.0 s"],
  [{ written_at: "soon" }, {}, 0, "not a liveness file"]
])("liveness of %j under %j after %i s", (changes, limits, seconds, fault) => {
  const start = new Date(0).toISOString()
  const file = { written_at: start, store_reached_at: start, interval_s: 10, slots: 2, ...changes }
  expect(livenessFault(JSON.stringify(file), limits, seconds * 1000)).toEqual(fault && expect.stringContaining(fault))
})

describe("webhook attempts", () => {
  const rules = { max_attempts: 8, backoff_base_s: 30, backoff_max_s: 3600 }

  test("wait 30 s, doubling up to an hour, and end with the eighth", () => {
    const verdicts = [1, 2, 3, 4, 5, 6, 7, 8].map((attempt) => verdictOn({ status: 500 }, attempt, rules))
    expect(verdicts.map(({ delay_s }) => delay_s)).toEqual([30, 60, 120, 240, 480, 960, 1920, 3600])
    expect(verdicts.map(({ status }) => status)).toEqual([...Array(7).fill("pending"), "failed"])
  })

  test.each([
    [{ status: 204 }, { status: "delivered", receiver: "open" }],
    [{ status: 301 }, { status: "pending", receiver: "open", error: expect.stringContaining("Redirects") }],
    [{ status: 410 }, { status: "failed", receiver: "gone" }],
    [
      { status: 429, retryAfter_s: 100 },
      { delay_s: 100, receiver: "paused" }
    ],
    [
      { status: 503, retryAfter_s: 1e9 },
      { delay_s: 3600, receiver: "paused" }
    ],
    [{ error: "refused" }, { status: "pending", receiver: "paused", error: "refused" }]
  ])("%j leads to %j", (answer, expected) => expect(verdictOn(answer, 1, rules)).toMatchObject(expected))
})

test("storable JSON replaces NUL and lone surrogates, and nothing else", () => {
  const text = fc.array(fc.constantFrom("\0", "\ud800", "\udc00", "\\", "u0000", "ud800", "é", '"', "\u0001"))
  fc.assert(
    fc.property(text, (parts) => {
      expect(JSON.parse(storableJson(parts.join("")))).toBe(parts.join("").toWellFormed().replaceAll("\0", "\ufffd"))
    })
  )
})
