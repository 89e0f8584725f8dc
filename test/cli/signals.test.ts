import * as fc from "effect/FastCheck"
import { setTimeout } from "node:timers/promises"
import { expect, test } from "vitest"
import { newCli } from "../support/cli.js"
import { numbered } from "../support/schemas.js"

const ROWS = 60_000
const KILLS = Number(process.env.SCRIBE_TEST_KILLS ?? 6)
const SYNC = ["sync", "data", "items"]

/** Each edition has other values in every row, and fewer rows than the one before. */
const sizeOf = (edition) => ROWS - edition
const setUp = async () => {
  const cli = await newCli()
  const writeEdition = (edition) =>
    cli.write(
      "items.csv",
      numbered(sizeOf(edition), () => edition)
    )
  writeEdition(0)
  await cli.ok("init", "items.csv")
  const state = () => cli.json("sql", "SELECT name AS edition, count(*) AS rows FROM data.items GROUP BY name")
  return { ...cli, writeEdition, state }
}
const whole = (edition) => [{ edition, rows: sizeOf(edition) }]

test("kill -9 at any moment leaves all of a sync or none, and the next sync is right", async () => {
  const { json, start, state, writeEdition } = await setUp()
  let [before, longest, killed] = [[], 1500, 0]
  // One random moment in each equal part of a sync, so that start-up, staging and landing are all hit.
  for (const [edition, offset] of fc.sample(fc.integer({ min: 0, max: 999 }), KILLS).entries()) {
    writeEdition(edition)
    const { child, result } = start(SYNC)
    await setTimeout((longest * (((edition + KILLS / 2) % KILLS) + offset / 1000)) / KILLS)
    child.kill("SIGKILL")
    if ((await result).signal === "SIGKILL") killed++
    expect([before, whole(edition)]).toContainEqual(await state())

    const started = performance.now()
    const report = await json(...SYNC)
    if (report.merge === "merged") longest = performance.now() - started
    expect(await state()).toEqual((before = whole(edition)))
  }
  expect(killed).toBeGreaterThan(0)
  const versions = Array.from({ length: KILLS }, (_, edition) => sizeOf(edition)).reduce((sum, size) => sum + size)
  expect(
    await json(
      "sql",
      "SELECT count(*) AS versions, (SELECT count(*) FROM lorebase.pending) AS pending FROM data.items_history"
    )
  ).toEqual([{ versions, pending: 0 }])
  expect(await json("audit", "verify")).toMatchObject({ ok: true })
}, 900_000)

test("Ctrl-C during a sync leaves the database as it was", async () => {
  const { json, ok, start, state, writeEdition } = await setUp()
  await ok(...SYNC)
  writeEdition(1)
  // Too early a signal finds no run yet, so each try waits a little longer, until one does.
  for (let delay = 300; (await json("runs", "list", "data")).length === 1; delay += 200) {
    const { child, result } = start(SYNC)
    await setTimeout(delay)
    child.kill("SIGINT")
    const { signal, status } = await result
    expect(status ?? signal).toBeOneOf([130, "SIGINT"])
  }
  expect((await json("runs", "list", "data"))[0].status).toBe("cancelled")
  expect(await state()).toEqual(whole(0))
  expect(await json("sql", "SELECT count(*) AS pending FROM lorebase.pending")).toEqual([{ pending: 0 }])
})
