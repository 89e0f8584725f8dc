import * as fc from "effect/FastCheck"
import { rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { lines } from "../support/schemas.js"
import { useStore } from "../support/store.js"

const store = useStore()
const ITEM = { code: "string", size: "integer" }
const file = (...rows) => lines("code,size,at,gone", ...rows)
const REVIEWED = { target_branch_policy: { merge_policy: "proposal" } }

const incremental = async (source = {}, item = ITEM, options = {}) => {
  const keys = { sync_mode: "incremental", watermark_column: "at", tombstone_column: "gone", ...source }
  const project = await store.project(item, { source: keys, ...options })
  const drop = (name, text) => writeFileSync(join(project.folder, name), text)
  return {
    ...project,
    keys,
    drop,
    state: async (query) => (await project.rows(query)).map((row) => row.join("=")).join(" ")
  }
}

test("numbers compare as numbers, ties and empty watermarks are read, and what is absent stays", async () => {
  const { state, sync } = await incremental()
  expect(await sync(file("a,1,8,", "b,1,9,"))).toMatchObject({ mode: "full", added: 2 })
  const next = file("a,2,8,", "c,1,9,", "d,1,10,", "e,1,,")
  expect(await sync(next)).toMatchObject({ mode: "incremental", rows_read: 3, added: 3, changed: 0, removed: 0 })
  expect(await sync(next)).toMatchObject({ rows_read: 2, merge: "none" })
  expect(await state()).toBe("a=1 b=1 c=1 d=1 e=1")
  expect(await sync(next, { full: true })).toMatchObject({ mode: "full", changed: 1, missing: 1, removed: 0 })
})

test("times count their offsets, overlap by five minutes, and one in the future is not saved", async () => {
  const { state, sync } = await incremental()
  await sync(file("a,1,2024-03-04T12:00:00+02:00,", "z,1,2999-01-01T00:00:00Z,"))
  await sync(file("b,1,2024-03-04T09:55:00Z,", "c,1,2024-03-04T09:54:59.9999999Z,", "d,1,2024-03-04T05:30:00-05:00,"))
  expect(await state()).toBe("a=1 b=1 d=1 z=1")
})

test("of a key's rows the highest watermark wins, also over a failed one, and a tie that differs fails", async () => {
  const { state, sync } = await incremental()
  const report = await sync(file("a,2,10,", "a,1,9,", "b,x,1,", "b,2,2,", "c,1,5,", "c,2,5,", "d,1,1,", "d,x,2,"))
  expect(report.row_errors.map(({ locator }) => locator)).toEqual(["items.csv:6", "items.csv:7", "items.csv:9"])
  expect(await state()).toBe("a=2 b=2")
})

test("only a tombstone that is set deletes, whatever else its row holds", async () => {
  const { state, sync } = await incremental()
  const marks = ["", "false", "0", "0.0", "N", "NULL", "0000-00-00 00:00:00", "true", "1", "2024-01-01"]
  await sync(file(...marks.map((_, row) => `${row},1,1,`)))
  const report = await sync(
    file(...marks.map((mark, row) => `${row},${row > 6 ? "junk" : 1},2,${mark}`), "never,,2,true")
  )
  expect(report).toMatchObject({ removed: 3, added: 0, rows_failed: 0 })
  expect(await state()).toBe("0=1 1=1 2=1 3=1 4=1 5=1 6=1")
})

test("to a snapshot a row with a tombstone is not there", async () => {
  const { state, sync } = await incremental({ sync_mode: "snapshot", watermark_column: undefined })
  await sync(file("a,1,,", "b,1,,", "c,1,,yes"))
  expect([await sync(file("a,1,,", "b,1,,yes")), await state()]).toMatchObject([{ removed: 1 }, "a=1"])
})

test("a failed row is read again until it lands, and a removal waits for it", async () => {
  const { state, sync } = await incremental()
  await sync(file("a,1,1,", "b,1,1,"))
  expect(await sync(file("c,x,3,", "d,1,9,"))).toMatchObject({ rows_failed: 1, added: 1 })
  expect(await sync(file("c,x,3,", "a,1,4,yes", "d,1,9,"))).toMatchObject({ rows_failed: 1, removals_waiting: 1 })
  expect(await sync(file("c,3,3,", "a,1,4,yes", "d,1,9,"))).toMatchObject({ added: 1, removed: 1 })
  expect([await sync(file("c,3,3,", "d,1,9,")), await state()]).toMatchObject([{ rows_read: 1 }, "b=1 c=3 d=1"])
})

test("tombstones for much of the Kind are held, and so are Records that a full read misses", async () => {
  const { close, state, sync } = await incremental({ on_missing: "remove" })
  const rows = (count, rest) => Array.from({ length: count }, (_, row) => `k${row},1,${rest}`)
  await sync(file(...rows(50, "1,")))
  const held = await sync(file(...rows(11, "2,yes")))
  expect(held).toMatchObject({
    merge_blocked: "mass_removal",
    merge_blocked_detail: expect.stringContaining("50 Records")
  })
  expect(await sync(file("new,1,3,"))).toMatchObject({ merge_blocked: "mass_removal", added: 1, removed: 11 })
  await close(held.proposal)
  expect(await sync(file(...rows(30, "1,")), { full: true })).toMatchObject({
    merge_blocked: "mass_removal",
    missing: 20
  })
  await close(held.proposal + 1)
  expect(await sync(file(...rows(45, "1,")), { full: true })).toMatchObject({ merge: "merged", removed: 5 })
  expect((await state()).split(" ")).toHaveLength(45)
})

describe("under an open Proposal", () => {
  test("later runs add to it, a value that goes back leaves it, and the merge keeps the watermark", async () => {
    const { blame, merge, state, sync } = await incremental(REVIEWED)
    await merge((await sync(file("a,1,1,", "b,1,1,"))).proposal)
    await sync(file("a,2,2,", "b,2,2,"))
    const { added, changed, proposal } = await sync(file("c,1,3,", "a,1,4,"))
    expect({ added, changed }).toEqual({ added: 1, changed: 1 })
    await merge(proposal)
    expect([await state(), (await blame("b"))[1].lineage.locator]).toEqual(["a=1 b=2 c=1", "items.csv:3"])
    expect(await sync(file("c,9,3,"))).toMatchObject({ rows_read: 0 })
  })

  test("a run with a failed row still takes a value back, and leaves a proposed removal in it", async () => {
    const { merge, state, sync } = await incremental(REVIEWED)
    await merge((await sync(file("a,1,1,", "b,1,1,"))).proposal)
    await sync(file("a,2,2,"))
    expect(await sync(file("a,1,3,", "c,x,4,"))).toMatchObject({ rows_failed: 1, changed: 0, proposal: null })
    await sync(file("b,1,5,yes"))
    expect(await sync(file("c,x,6,", "d,1,6,"))).toMatchObject({ rows_failed: 1, removed: 1 })
    await merge((await sync(file("c,1,6,", "d,1,6,"))).proposal)
    expect(await state()).toBe("a=1 c=1 d=1")
  })

  test("rows of two runs on the same line keep their own periods", async () => {
    const size = { type: "integer", valid_time: true, mapping: { valid_from: { column: "at" } } }
    const { blame, merge, sync } = await incremental(REVIEWED, { code: "string", size })
    await sync(file("a,1,2024-01-01,"))
    await merge((await sync(file("b,1,2024-02-01,"))).proposal)
    const starts = await Promise.all([..."ab"].map(async (key) => (await blame(key))[1].period[0]))
    expect(starts).toEqual(["2024-01-01T00:00:00.000000Z", "2024-02-01T00:00:00.000000Z"])
  })

  test("a unique value that it holds fails the row of a later run", async () => {
    const { merge, state, sync } = await incremental(REVIEWED, {
      code: "string",
      size: { type: "integer", unique: true }
    })
    await sync(file("a,1,1,", "z,9,1,"))
    expect(await sync(file("b,1,2,", "y,8,2,", "x,7,2,"))).toMatchObject({ status: "succeeded", rows_failed: 2 })
    await merge((await sync(file("a,1,1,", "z,9,1,", "b,2,2,", "y,8,2,"))).proposal)
    expect(await state()).toBe("a=1 b=2 x=7 y=8 z=9")
  })

  test("a full read that removes what is missing drops a proposed row that is gone", async () => {
    const { merge, sync } = await incremental({ ...REVIEWED, on_missing: "remove" })
    await merge((await sync(file("a,1,1,"))).proposal)
    await sync(file("a,1,1,", "c,1,2,"))
    expect(await sync(file("a,1,1,"), { full: true })).toMatchObject({ added: 0, proposal: null })
  })

  test("closing it takes the watermark back", async () => {
    const { close, merge, sync } = await incremental(REVIEWED)
    await merge((await sync(file("a,1,1,"))).proposal)
    const changes = file("b,1,2,", "c,1,3,")
    await close((await sync(changes)).proposal)
    expect(await sync(changes)).toMatchObject({ mode: "incremental", added: 2 })
  })
})

test("a row without a watermark loses to an old one of its key on every run", async () => {
  const { state, sync } = await incremental()
  await sync(file("a,0,,", "a,1,1,", "b,1,5,"))
  await sync()
  expect(await state()).toBe("a=1 b=1")
})

test("seconds since 1970 that lie in the future are not saved", async () => {
  const { state, sync } = await incremental({ watermark_overlap: "PT5M" })
  await sync(file("a,1,1700000000,", "z,1,4102444800,"))
  await sync(file("a,2,1750000000,", "z,1,4102444800,"))
  expect(await state()).toBe("a=2 z=1")
})

test("failed rows that newer ones replace do not count towards max_row_errors", async () => {
  const { sync } = await incremental()
  const rows = Array.from({ length: 150 }, (_, row) => [`k${row},x,1,`, `k${row},1,2,`]).flat()
  expect(await sync(file(...rows))).toMatchObject({ status: "succeeded", added: 150, rows_failed: 0 })
  const unreplaced = rows.filter((row) => row.includes("x")).map((row) => row.replace(",1,", ",3,"))
  expect(await sync(file(...unreplaced, "good,1,3,"))).toMatchObject({ status: "failed" })
})

test("zero in any spelling, and a date that stands for never, are no tombstones", async () => {
  const { sync } = await incremental({ decimal_separator: "," })
  const marks = ['"0,0"', "0E-10", "9999-12-31", "0001-01-01T00:00:00"]
  expect(await sync(file(...marks.map((mark, row) => `${row},1,1,${mark}`)))).toMatchObject({ added: marks.length })
})

test("a mapping that changes and changes back while a Conflict is open is read in full both times", async () => {
  const { apply, keys, set, state, sync } = await incremental()
  await sync(lines("code,size,other,at,gone", "a,1,11,1,", "b,2,22,2,", "z,3,33,9,"))
  await set("b", { size: "7" })
  await apply({ code: "string", size: { type: "integer", mapping: { column: "other" } } }, { source: keys })
  expect(await sync()).toMatchObject({ mode: "full", merge: "partial" })
  await apply(ITEM, { source: keys })
  expect([(await sync()).mode, await state()]).toEqual(["full", "a=1 b=7 z=3"])
})

test("files of JSON may be empty, or hold only tombstones, but a renamed key fails the run", async () => {
  const environment = { LOREBASE__SCRIBE__SOURCES__JSON_FILES__ALLOWED_ROOTS: "." }
  const { drop, state, sync } = await incremental({ type: "jsonl", path: "d*.jsonl" }, ITEM, { environment })
  drop("d1.jsonl", '{"code":"a","size":1,"at":1}\n{"code":"b","size":1,"at":1}\n')
  await sync()
  drop("d2.jsonl", "")
  drop("d3.jsonl", '{"code":"a","gone":true,"at":2}\n')
  expect(await sync()).toMatchObject({ status: "succeeded", removed: 1 })
  drop("d4.jsonl", '{"code":"b","sz":2,"at":3}\n')
  expect([(await sync()).error, await state()]).toEqual([expect.stringContaining('"sz" is new'), "b=1"])
})

test("in whatever order files come, each key ends with its newest row", async () => {
  const change = fc.record({ key: fc.constantFrom(..."abc"), size: fc.nat(1), gone: fc.constantFrom("", "", "yes") })
  const arrivals = fc
    .array(change, { minLength: 6, maxLength: 8 })
    .map((changes) => changes.map((change, at) => ({ ...change, at })))
    .chain((changes) => fc.shuffledSubarray(changes, { minLength: changes.length }))
  await fc.assert(
    fc.asyncProperty(arrivals, async (changes) => {
      const { drop, state, sync } = await incremental({ path: "drop*.csv" })
      // Without a Record that stays, a removal could be that of them all, which is held.
      drop("drop0.csv", file("z,1,0,"))
      await sync()
      for (const [index, { at, gone, key, size }] of changes.entries()) {
        drop(`drop${index + 1}.csv`, file(`${key},${size},${at},${gone}`))
        await sync()
      }
      const newest = new Map(changes.toSorted((one, other) => one.at - other.at).map((row) => [row.key, row]))
      const alive = [...newest.values()].filter(({ gone }) => gone === "").map(({ key, size }) => `${key}=${size}`)
      expect(await state()).toBe([...alive.sort(), "z=1"].join(" "))
    }),
    { numRuns: Number(process.env.SCRIBE_TEST_GAMES ?? 10) }
  )
})

test("a changed mapping forces a full read, as does a firing of full_schedule", async () => {
  const { apply, keys, sync } = await incremental({ full_schedule: "0 3 * * 0" })
  const modeOf = async () => (await sync(file("a,1,1,", "b,1,2,"))).mode
  expect([await modeOf(), await modeOf()]).toEqual(["full", "incremental"])
  await apply({ ...ITEM, at: "integer" }, { source: keys })
  expect([await modeOf(), await modeOf()]).toEqual(["full", "incremental"])
  await store.sql(
    `UPDATE lorebase.sources SET incremental_cursor = incremental_cursor || '{"read_whole_at": "2020-01-01T00:00:00Z"}'`
  )
  expect([await modeOf(), await modeOf()]).toEqual(["full", "incremental"])
})

test("a watermark that is no number or time fails its row, and two types fail the run", async () => {
  const { sync } = await incremental()
  expect((await sync(file("a,1,soon,", "b,1,1,"))).row_errors).toMatchObject([
    { column: "at", message: expect.stringContaining("a number, a date") }
  ])
  expect((await sync(file("a,1,2024-01-01,", "b,1,1,"))).error).toContain("not all of one type")
})

test("with stale_after each Record that a run reads is noted, changed or not", async () => {
  const { sync } = await incremental({ stale_after: "P30D" })
  const first = await sync(file("a,1,1,", "b,1,2,"))
  const second = await sync(file("a,1,1,", "b,1,2,"))
  expect(await store.sql("SELECT key, run_id FROM lorebase.last_seen ORDER BY key")).toEqual([
    { key: "a", run_id: first.run },
    { key: "b", run_id: second.run }
  ])
})

test("a pattern's new matches are read in order, once, and each value names its own file", async () => {
  const { blame, domain, folder, merge, state, sync } = await incremental({
    path: "drop*.csv",
    watermark_column: undefined,
    ...REVIEWED
  })
  const drop = (number, ...rows) => writeFileSync(join(folder, `drop${number}.csv`), file(...rows))
  drop(9, "a,9,,", "b,9,,")
  drop(10, "c,10,,", "a,10,,")
  await sync()
  rmSync(join(folder, "drop9.csv"))
  drop(11, "d,11,,")
  const { proposal, rows_read } = await sync()
  await merge(proposal)
  expect([rows_read, await state(), (await sync()).rows_read]).toEqual([1, "a=10 b=9 c=10 d=11", 0])
  const locators = ["drop10.csv:3", "drop9.csv:3", "drop10.csv:2", "drop11.csv:2"]
  expect(await Promise.all([..."abcd"].map(async (key) => (await blame(key))[1].lineage.locator))).toEqual(locators)
  expect((await store.sql(`SELECT _locator FROM ${domain}.item_history ORDER BY code`)).flatMap(Object.values)).toEqual(
    locators
  )
})

test("after any changes, failures and reviews, the Kind ends up equal to the table", async () => {
  const key = fc.constantFrom(..."abcd")
  const step = fc.oneof(
    {
      weight: 5,
      arbitrary: fc.record({
        key,
        size: fc.constantFrom(1, 2, "x"),
        gone: fc.constantFrom("", "", "yes"),
        tie: fc.boolean()
      })
    },
    { weight: 4, arbitrary: fc.constantFrom("sync", "sync", "sync", "merge", "close") }
  )
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 25, maxLength: 35 }), async (steps) => {
      const project = await incremental(REVIEWED)
      const table = new Map()
      let [clock, open] = [1, null]
      const act = async (action) => {
        if (action === "sync") {
          const report = await project.sync(
            file(...Array.from(table, ([key, { at, gone, size }]) => `${key},${size},${at},${gone}`))
          )
          if (report.status === "succeeded") open = report.proposal
        } else if (open !== null) open = (await project[action](open), null)
      }
      for (const next of steps) {
        if (typeof next === "string") await act(next)
        else table.set(next.key, { ...next, at: next.tie ? clock : ++clock })
      }
      // The bad rows are fixed where they stand, with no new watermark.
      for (const row of table.values()) if (row.size === "x") row.size = 7
      await act("sync")
      await act("merge")
      const alive = [...table].filter(([, { gone }]) => gone === "").map(([key, { size }]) => `${key}=${size}`)
      expect(await project.state()).toBe(alive.sort().join(" "))
    }),
    { numRuns: Number(process.env.SCRIBE_TEST_GAMES ?? 12) }
  )
})
