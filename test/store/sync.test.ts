import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { RunJournal } from "../../services/RunJournal.js"
import { MapperFake } from "../fakes/MapperFake.js"
import { lines, numbered } from "../support/schemas.js"
import { useStore } from "../support/store.js"

const store = useStore()
const NAMED = { code: "string", name: "string" }
const SCORED = { code: "string", score: "integer" }

const deadLetters = async ({ domain, run }) => {
  const [{ id }] = await store.sql(
    "SELECT s.id FROM lorebase.sources s JOIN lorebase.domains d ON d.id = domain_id WHERE d.name = $1",
    [domain]
  )
  return run(Effect.flatMap(RunJournal, (journal) => journal.deadLetters(id)))
}
const linesOf = ({ row_errors }) => row_errors.map(({ locator }) => Number(locator.split(":")[1]))

describe("a snapshot", () => {
  test("lands only its difference", async () => {
    const { rows, storedRows, sync } = await store.project(NAMED)
    expect(await sync(lines("code,name", "a,1", "b,2", "c,3"))).toMatchObject({
      status: "succeeded",
      rows_read: 3,
      added: 3,
      revision: 2,
      merge: "merged"
    })
    expect(await sync(lines("code,name", "d,4", "b,two", "a,1"))).toMatchObject({
      rows_read: 3,
      added: 1,
      changed: 1,
      removed: 1,
      revision: 3
    })
    expect(await rows()).toEqual([
      ["a", "1"],
      ["b", "two"],
      ["d", "4"]
    ])
    expect(await storedRows()).toBe(3)
  })

  test("maps only the rows that changed, and none of a file that has landed", async () => {
    const { sync } = await store.project(NAMED)
    const mapped = async (content, request) => {
      const seen = []
      expect(await sync(content, { mapper: MapperFake(seen), ...request })).toMatchObject({
        status: "succeeded",
        rows_read: 3
      })
      return seen
    }
    expect(await mapped(lines("code,name", "a,1", "b,2", "c,3"))).toEqual([2, 3, 4])
    expect(await mapped(lines("code,name", "c,3", "b,new", "a,1"))).toEqual([3])
    expect(await mapped(lines("code,name", "c,3", "b,new", "a , 1"))).toEqual([4])
    expect(await mapped(undefined, { full: true })).toEqual([])
    expect(await mapped(lines("code,name,at", "c,3,noon", "b,new,noon", "a,1,noon"))).toEqual([2, 3, 4])
    expect(await mapped(lines("code,name,at", "c,3,dusk", "b,new,dusk", "a,1,dusk"))).toEqual([])
  })

  test("of the file that last landed is not read, unless it is --full", async () => {
    const { sync } = await store.project(NAMED)
    const wasRead = async (content, request) => {
      let progress
      await sync(content, { onProgress: (latest) => (progress = latest), ...request })
      return progress !== undefined
    }
    expect([await wasRead(numbered(3)), await wasRead(), await wasRead(undefined, { full: true })]).toEqual([
      true,
      false,
      true
    ])
  })

  test("with the same bytes under swapped headers changes the values", async () => {
    const { rows, sync } = await store.project({ code: "string", x: "string", y: "string" })
    await sync(lines("code,x,y", "a,1,2"))
    expect(await sync(lines("code,y,x", "a,1,2"))).toMatchObject({ changed: 1 })
    expect(await rows()).toEqual([["a", "2", "1"]])
  })

  test("is read again when its mapping changes, and keeps the Attributes that it no longer maps", async () => {
    const { apply, rows, sync } = await store.project({ ...NAMED, city: "string" })
    await sync(lines("code,name,city", "a,x,Lyon", "b,Y,Pune"))
    await apply({
      code: "string",
      name: { type: "string", mapping: { transforms: [{ name: "upper" }] } },
      city: { type: "string", mapping: null }
    })
    expect(await sync()).toMatchObject({ changed: 1, unmapped_columns: ["city"], new_columns: [] })
    expect(await rows()).toEqual([
      ["a", "X", "Lyon"],
      ["b", "Y", "Pune"]
    ])
  })

  test("names a new column once", async () => {
    const { sync } = await store.project(NAMED)
    await sync(lines("code,name", "a,1"))
    expect(await sync(lines("code,name,vat", "a,1,7"))).toMatchObject({
      merge: "none",
      revision: null,
      new_columns: ["vat"]
    })
    expect(await sync()).toMatchObject({ new_columns: [], unmapped_columns: ["vat"] })
  })

  test("as a dry run counts, and leaves nothing", async () => {
    const project = await store.project(SCORED)
    const { rows, storedRows, sync } = project
    expect(await sync(lines("code,score", "a,1", "b,2"), { dryRun: true })).toMatchObject({
      dry_run: true,
      added: 2,
      revision: null,
      merge: "none"
    })
    expect(await storedRows()).toBe(0)
    await sync()
    expect(await sync(lines("code,score", "a,5", "c,x"), { dryRun: true })).toMatchObject({
      changed: 1,
      rows_failed: 1,
      removals_waiting: 1
    })
    expect([await rows(), await storedRows(), await deadLetters(project)]).toEqual([
      [
        ["a", "1"],
        ["b", "2"]
      ],
      2,
      []
    ])
    expect(await sync()).toMatchObject({ changed: 1, revision: 3 })
  })

  test("with a composite key lists in the order of its parts", async () => {
    const { get, rows, sync } = await store.project(
      { shop: "string", number: "integer", name: "string" },
      { key: ["shop", "number"] }
    )
    await sync(lines("shop,number,name", "b,1,w", "a,10,x", "a,9,y", "a,-1,z"))
    expect((await rows()).map((row) => row[2])).toEqual(["z", "y", "x", "w"])
    expect((await get('["a", 10]')).values).toEqual(["a", "10", "x"])
    await expect(get("a")).rejects.toThrow('Give it as a JSON array: ["shop","number"]')
  })
})

describe("a run that looks like a broken export", () => {
  test("is held, stays held when synced again, and is withdrawn by a whole file", async () => {
    const { rows, storedRows, sync } = await store.project(NAMED)
    await sync(numbered(50))
    const held = await sync(numbered(30, (row) => (row === 0 ? "changed" : `name ${row}`)))
    expect(held).toMatchObject({
      status: "succeeded",
      changed: 1,
      removed: 20,
      merge: "open",
      merge_blocked: "mass_removal",
      revision: null
    })
    expect(await sync()).toMatchObject({
      removed: 20,
      merge: "open",
      merge_blocked: "mass_removal",
      proposal: held.proposal
    })
    expect(await sync(`${numbered(30)}bad\n`)).toMatchObject({ removals_waiting: 20, merge: "none" })
    expect(await store.sql("SELECT status FROM lorebase.proposals WHERE id = $1", [held.proposal])).toEqual([
      { status: "open" }
    ])
    expect(await rows()).toHaveLength(50)
    expect((await rows())[0]).toEqual(["k000000", "name 0"])
    expect(await sync(numbered(50))).toMatchObject({ merge: "none", merge_blocked: null })
    expect(await store.sql("SELECT status FROM lorebase.proposals WHERE id = $1", [held.proposal])).toEqual([
      { status: "closed" }
    ])
    expect(await storedRows()).toBe(50)
  })

  test("lands once max_removed_fraction allows it", async () => {
    const { apply, rows, sync } = await store.project(NAMED)
    await sync(numbered(50))
    const { proposal } = await sync(numbered(30))
    await apply(NAMED, { source: { max_removed_fraction: 0.5 } })
    expect(await sync()).toMatchObject({ removed: 20, merge: "merged", proposal })
    expect(await rows()).toHaveLength(30)
  })

  test("is held when it blanks a column", async () => {
    const { sync } = await store.project(NAMED)
    await sync(numbered(50))
    expect(await sync(numbered(50, (row) => (row < 11 ? "" : `name ${row}`)))).toMatchObject({
      merge: "open",
      merge_blocked: "mass_change"
    })
    expect(await sync(numbered(50, (row) => (row < 10 ? "" : `name ${row}`)))).toMatchObject({
      merge: "merged",
      changed: 10
    })
  })

  test("removes nothing when it is a header alone, or empty", async () => {
    const { rows, sync } = await store.project(NAMED)
    await sync(numbered(2))
    expect(await sync(numbered(0))).toMatchObject({ merge_blocked: "mass_removal" })
    expect(await sync("")).toMatchObject({ status: "failed", error: expect.stringContaining("empty") })
    expect(await rows()).toHaveLength(2)
  })

  test("lands nothing of the rows before the cut", async () => {
    const { storedRows, sync } = await store.project(NAMED)
    expect(await sync(`${numbered(40_000)}last,"cut`)).toMatchObject({
      status: "failed",
      error: expect.stringContaining("items.csv:40002")
    })
    expect(await storedRows()).toBe(0)
  })
})

test("under the merge policy proposal, a run waits", async () => {
  const { rows, sync } = await store.project(NAMED, { source: { target_branch_policy: {} } })
  expect(await sync(numbered(2))).toMatchObject({ added: 2, merge: "open", merge_blocked: null })
  expect(await sync(numbered(3))).toMatchObject({ added: 3, merge: "open" })
  expect(await rows()).toEqual([])
})

describe("a failed row", () => {
  test("keeps its Record, holds back removals, and leaves the dead letters once it is fixed", async () => {
    const project = await store.project(SCORED)
    const { rows, sync } = project
    await sync(lines("code,score", "a,1", "b,2", "c,3"))
    const error = { locator: "items.csv:2", column: "score", message: '"high" is not an integer' }
    expect(await sync(lines("code,score", "a,high", "b,20"))).toMatchObject({
      rows_failed: 1,
      changed: 1,
      removed: 0,
      removals_waiting: 1,
      row_errors: [error]
    })
    expect(await rows()).toEqual([
      ["a", "1"],
      ["b", "20"],
      ["c", "3"]
    ])
    expect(await sync()).toMatchObject({ rows_failed: 1 })
    expect(await deadLetters(project)).toMatchObject([{ ...error, attempts: 2 }])
    expect(await sync(lines("code,score", "a,1", "b,20"))).toMatchObject({
      rows_failed: 0,
      removed: 1,
      removals_waiting: 0
    })
    expect(await deadLetters(project)).toEqual([])
  })

  test("fails the run when it is every row, or one more than max_row_errors", async () => {
    const { rows, sync } = await store.project(SCORED, {
      environment: { LOREBASE__SCRIBE__SOURCES__MAX_ROW_ERRORS: "2" }
    })
    expect(await sync(lines("code,score", "a,x"))).toMatchObject({
      status: "failed",
      error: expect.stringContaining("Every row failed"),
      rows_failed: 1
    })
    for (const bad of [
      ["b,x", "c,x", "d,x"],
      ["b,1", "b,2", "b,3"]
    ]) {
      expect(await sync(lines("code,score", "a,1", ...bad))).toMatchObject({
        status: "failed",
        error: expect.stringContaining("max_row_errors")
      })
    }
    expect(await rows()).toEqual([])
    expect(await sync(lines("code,score", "a,1", "b,x", "c,x"))).toMatchObject({ status: "succeeded", added: 1 })
  })

  test("is one with a NUL, or with a key too long to index", async () => {
    const { sync } = await store.project(NAMED)
    const noise = Array.from({ length: 2601 }, (_, at) =>
      String.fromCharCode(97 + ((at * at * 31 + (at >> 3) * 7919) % 26))
    ).join("")
    const report = await sync(lines("code,name", "a,x\0", `${noise},y`, `${noise.slice(1)},z`))
    expect([report.added, linesOf(report)]).toEqual([1, [2, 3]])
  })

  test("leaves no sensitive value in any of Scribe's own tables", async () => {
    const secret = { type: "integer", sensitivity: ["pii"], unique: true }
    const { sync } = await store.project({ code: { type: "string", sensitivity: ["pii"] }, score: secret })
    const report = await sync(
      lines(
        "code,score",
        "SECRET1,SECRET2",
        "SECRET3,1",
        "SECRET3,2",
        "SECRET4,1,extra",
        "a,7654321",
        "b,7654321",
        "c,3"
      )
    )
    expect(report.rows_failed).toBe(6)
    for (const table of ["dead_letters", "sync_runs", "sources", "audit_entries", "outbox", "proposals", "revisions"]) {
      expect(JSON.stringify(await store.sql(`SELECT t::text FROM lorebase.${table} t`))).not.toMatch(/SECRET|7654321/)
    }
  })
})

describe("rows with one key", () => {
  test("are both errors that name each other, unless they agree", async () => {
    const { rows, sync } = await store.project(SCORED)
    const report = await sync(lines("code,score", "a,1", "b,2", "a,3", "b,2", "b,2.0"))
    expect(report).toMatchObject({ rows_read: 5, rows_failed: 2, added: 1 })
    expect(report.row_errors).toMatchObject([
      { locator: "items.csv:2", message: expect.stringContaining("items.csv:4") },
      { locator: "items.csv:4", message: expect.stringContaining("items.csv:2") }
    ])
    expect(await rows()).toEqual([["b", "2"]])
  })

  test("are found when one of them is unchanged, or failed", async () => {
    const { rows, sync } = await store.project(SCORED)
    await sync(lines("code,score", "a,1", "b,2", "c,3"))
    expect(linesOf(await sync(lines("code,score", "a,9", "a,1", "b,2", "b,x", "c,3", "c,3")))).toEqual([2, 3, 4, 5])
    expect(await rows()).toEqual([
      ["a", "1"],
      ["b", "2"],
      ["c", "3"]
    ])
  })

  test("count once in a file that is there twice", async () => {
    const { storedRows, sync } = await store.project(NAMED)
    expect(await sync(numbered(5000).repeat(2))).toMatchObject({ rows_read: 10_000, rows_failed: 0, added: 5000 })
    expect(await sync(undefined, { full: true })).toMatchObject({ rows_failed: 0, merge: "none" })
    expect(await storedRows()).toBe(5000)
  })
})

describe("a unique Attribute", () => {
  const UNIQUE = { code: "string", name: { type: "string", unique: true } }

  test("can be swapped, and taken over from a removed Record", async () => {
    const { sync } = await store.project(UNIQUE)
    await sync(lines("code,name", "a,x", "b,y", "c,z", "d,", "e,"))
    expect(await sync(lines("code,name", "a,y", "b,x", "d,z", "e,"))).toMatchObject({
      rows_failed: 0,
      changed: 3,
      removed: 1
    })
  })

  test("is never held twice, also when a failed row keeps its old value", async () => {
    const { rows, sync } = await store.project(UNIQUE)
    await sync(lines("code,name", "a,x", "b,y", "c,z", "gone,w"))
    const report = await sync(lines("code,name", "a,z", "b,x", "c,z", "new,w"))
    expect([linesOf(report), report.removals_waiting]).toEqual([[2, 3, 5], 1])
    expect(await rows()).toEqual([
      ["a", "x"],
      ["b", "y"],
      ["c", "z"],
      ["gone", "w"]
    ])
  })
})
