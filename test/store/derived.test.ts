import { describe, expect, test } from "vitest"
import { Reviews } from "../../services/Reviews.js"
import { lines } from "../support/schemas.js"
import { useStore } from "../support/store.js"

const store = useStore()
const derived = (type, derivation, more) => ({ type, derivation, mapping: null, ...more })
const PLAIN = { code: "string", price: "decimal(12,2)", count: "integer" }
const ORDER = { ...PLAIN, total: derived("decimal(12,2)", "price * count") }
const file = (...rows) => lines("code,price,count", ...rows)

describe("derived Attributes", () => {
  test("follow their inputs through syncs and edits, and are absent with them", async () => {
    const { blame, domain, rows, set, sync } = await store.project(
      {
        big: derived("boolean", "total > 1"),
        ...ORDER
      },
      { key: ["code"] }
    )
    await sync(file("a,0.10,3", "b,,2"))
    expect(await rows()).toEqual([
      ["false", "a", "0.10", "3", "0.30"],
      [null, "b", null, "2", null]
    ])
    await sync(file("a,0.20,3", "b,,2"))
    await set("a", { count: "10" })
    expect((await blame("a"))[4]).toMatchObject({ value: "2.00", lineage: { actor: "editor" } })
    // Both sides changed the total, and that is no Conflict.
    expect(await sync(file("a,0.50,3", "b,1,2"))).toMatchObject({ merge: "merged", conflicts: 0 })
    expect(await store.sql(`SELECT total::text, big FROM ${domain}.item ORDER BY code`)).toEqual([
      { total: "5.00", big: true },
      { total: "2.00", big: true }
    ])
    await expect(set("a", { total: "1" })).rejects.toThrow(/total is derived/)
  })

  test("are worked out afresh when a branch merges, and when a run is reverted", async () => {
    const { call, revert, rows, set, sync, merge } = await store.project(ORDER)
    await sync(file("a,1,1"))
    await call(Reviews, "createBranch", { branch: "work" })
    await set("a", { count: "3" }, { branch: "work" })
    const { run } = await sync(file("a,2,1"))
    await merge(await call(Reviews, "open", { branch: "work" }))
    expect(await rows()).toEqual([["a", "2.00", "3", "6.00"]])
    await revert(run)
    expect(await rows()).toEqual([["a", "1.00", "3", "3.00"]])
  })

  test("a failure is a row error that removes nothing, refuses an edit, and inherits sensitivity", async () => {
    const { rows, set, sync } = await store.project({
      code: "string",
      pin: { type: "string", sensitivity: ["pii"] },
      number: derived("integer", "int(pin)", { unique: true, required: true })
    })
    await sync(lines("code,pin", "a,1", "b,2", "gone,3"))
    const report = await sync(lines("code,pin", "a,hush", "b,4", "c,", "d,03"))
    expect(report).toMatchObject({ changed: 1, added: 0, removed: 0, removals_waiting: 1 })
    expect(report.row_errors.map(({ locator, message }) => `${locator} ${message}`)).toEqual([
      "items.csv:2 The value is not an integer (deriving number)",
      "items.csv:4 There is no value, but one is required (deriving number)",
      "items.csv:5 number is unique, but another Record has this value. Change one of them"
    ])
    await expect(set("a", { pin: "hush" })).rejects.toThrow(
      /^Item "a": The value is not an integer \(deriving number\)/
    )
    await set("new", { pin: "9" })
    expect((await rows()).map(([, , number]) => number)).toEqual(["1", "4", "3", "9"])
  })

  test("a new or changed derivation fills its column, and closes a Proposal staged without it", async () => {
    const source = { target_branch_policy: { merge_policy: "proposal" } }
    const { apply, domain, merge, rows, sync } = await store.project(PLAIN, { source })
    await merge((await sync(file("a,1,2"))).proposal)
    await merge((await sync(file("a,1,3"))).proposal)
    await sync(file("a,1,4"))
    const { revision, steps } = await apply(ORDER)
    expect(steps.map(({ action }) => action)).toEqual(["add", "close"])
    const history = await store.sql(`SELECT total::text FROM ${domain}.item_history ORDER BY _revision`)
    expect(history).toEqual([{ total: "2.00" }, { total: "3.00" }])

    await expect(apply({ ...PLAIN, total: derived("integer", "1 / (count - 3)") })).rejects.toThrow(/divides by zero/)
    const label = derived("string", "string(count / 2)")
    await apply({ ...PLAIN, total: label })
    expect(await rows()).toEqual([["a", "1.00", "3", "1"]])
    await apply({ ...PLAIN, count: "float", total: label })
    expect(await rows()).toEqual([["a", "1.00", "3", "1.5"]])
    expect(await rows({ at: String(revision) })).toEqual([["a", "1.00", "3", "3.00"]])
    await expect(apply({ ...PLAIN, price: derived("integer", "1"), total: label })).rejects.toThrow(/allow-data-loss/)
  })
})

describe("validity periods", () => {
  const mapping = { valid_from: { column: "moved_on" }, valid_to: { expression: "row.left_on" } }
  const ATTRIBUTES = { code: "string", city: { type: "string", valid_time: true, mapping }, name: "string" }
  const moves = (...rows) => lines("code,city,name,moved_on,left_on", ...rows)

  test("belong to a value's origin, and never to its content", async () => {
    const { blame, revert, set, sync } = await store.project(ATTRIBUTES, { source: { time_zone: "Asia/Tokyo" } })
    const period = async () => (await blame("a"))[1].period
    const first = ["2020-01-01T00:00:00.000000Z", null]
    await sync(moves("a,Oslo,Ann,2020-01-01,"))
    expect(await period()).toEqual(first)
    expect(await sync(moves("a,Oslo,Ann,2021-01-01,"))).toMatchObject({ changed: 0, merge: "none" })
    await sync(moves("a,Oslo,Anne,2021-01-01,"))
    await set("a", { name: "Annie" })
    expect(await period()).toEqual(first)

    const { run } = await sync(moves("a,Rome,Anne,2022-01-01,2023-01-01 09:30"))
    expect(await period()).toEqual(["2022-01-01T00:00:00.000000Z", "2023-01-01T00:30:00.000000Z"])
    await revert(run)
    expect(await period()).toEqual(first)
    await set("a", { city: "Bern" })
    expect(await period()).toBeUndefined()
  })

  test("one that cannot be read, or runs backwards, is a row error", async () => {
    const { sync } = await store.project(ATTRIBUTES)
    const { row_errors } = await sync(moves("a,Oslo,,soon,", "b,Oslo,,2021-01-01,2020-01-01", "c,Oslo,,,"))
    expect(row_errors.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^"soon" is not a date.*\(for the period of city\)$/),
      expect.stringMatching(/^valid_to is before valid_from/)
    ])
  })
})

test("an incremental JSON Source maps by expression, derives, keeps periods and takes tombstones", async () => {
  const { blame, rows, sync } = await store.project(
    {
      code: "string",
      net: {
        type: "decimal(9,2)",
        valid_time: true,
        mapping: { column: undefined, expression: "price * count", valid_from: { column: "since" } }
      },
      raw: "json",
      share: derived("float", "1 / net")
    },
    {
      source: { type: "jsonl", sync_mode: "incremental", watermark_column: "at", tombstone_column: "gone" },
      environment: { LOREBASE__SCRIBE__SOURCES__JSON_FILES__ALLOWED_ROOTS: "." }
    }
  )
  const record = (code, at, more) =>
    JSON.stringify({ code, at, price: 0.1, count: 5, raw: "123", since: "2024-03-04", gone: false, ...more })
  await sync(lines(record("a", 1), record("b", 1), record("c", 1)))
  expect(await sync(lines(record("b", 2, { gone: true }), record("c", 2, { price: 2, raw: 123 })))).toMatchObject({
    changed: 1,
    removed: 1
  })
  const { row_errors } = await sync(lines(record("a", 3, { count: 0 }), record("c", 3, { price: 2, raw: 123 })))
  expect(row_errors).toMatchObject([{ message: expect.stringMatching(/divides by zero.*deriving share/) }])
  expect(await rows()).toEqual([
    ["a", "0.50", '"123"', "2"],
    ["c", "10.00", "123", "0.1"]
  ])
  expect((await blame("c"))[1].period).toEqual(["2024-03-04T00:00:00.000000Z", null])
})
