import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { Corrections } from "../../services/Corrections.js"
import { SourceReader } from "../../services/SourceReader.js"
import { SourceReaderFake } from "../fakes/SourceReaderFake.js"
import { lines, numbered } from "../support/schemas.js"
import { useStore } from "../support/store.js"

const store = useStore()
const FIRM = { code: "string", name: "string", city: "string" }
const file = (...rows) => lines("code,name,city", "z,Zinc,Oslo", ...rows)

const corrected = async (options, attributes = FIRM) => {
  const project = await store.project(attributes, options)
  await project.sync(file("a,Akme,Lyon"))
  await project.set("a", { name: "Acme" })
  return { ...project, valuesOfA: async () => (await project.get("a")).values.slice(1) }
}
const outcomes = async ({ domain }) =>
  (
    await store.sql(
      `SELECT details FROM lorebase.audit_entries e JOIN lorebase.domains d ON d.id = domain_id
    WHERE d.name = $1 AND action = 'source.local_edit_conflict' ORDER BY seq`,
      [domain]
    )
  ).map(({ details }) => details)

test("a corrected name survives a sync that changes only the city", async () => {
  const { blame, sync } = await corrected()
  expect(await sync(file("a,Akme,Pune"))).toMatchObject({ changed: 1, local_edits: 0, merge: "merged" })
  expect((await blame("a")).map(({ lineage, value }) => [value, lineage.actor, lineage.revision])).toEqual([
    ["a", "svc_scribe", 2],
    ["Acme", "editor", 3],
    ["Pune", "svc_scribe", 4]
  ])
})

describe("when upstream changes the corrected value", () => {
  test("that Record waits, the others land, and the audit entry has no value and no key", async () => {
    const project = await corrected()
    const next = file("a,Acme Ltd,Pune", "b,Bolt,Graz")
    expect(await project.sync(next, { dryRun: true })).toMatchObject({ local_edits: 1, conflicts: 1, merge: "none" })
    const report = await project.sync()
    expect(report).toMatchObject({ added: 1, changed: 1, conflicts: 1, merge: "partial", merge_blocked: "conflicts" })
    expect(await project.rows()).toEqual([
      ["a", "Acme", "Lyon"],
      ["b", "Bolt", "Graz"],
      ["z", "Zinc", "Oslo"]
    ])
    expect((await project.show(report.proposal)).content.conflicts).toMatchObject([
      { number: 1, type: "DV1", base: "Akme", ours: "Acme", theirs: "Acme Ltd" }
    ])
    expect(await project.sync()).toMatchObject({ merge: "open", proposal: report.proposal })
    expect(await outcomes(project)).toMatchObject([
      {
        attribute: "name",
        actor: "editor",
        origin: "operation",
        mode: "review",
        outcome: "conflict",
        key: expect.stringMatching(/^\w{64}$/)
      }
    ])
  })

  test.each([
    [{ source: { local_edits: "keep" } }, "Acme", "kept"],
    [{ source: { local_edits: "source_wins" } }, "Acme Ltd", "overwritten"],
    [{ extra: { settings: { merge_policy: { authority: ["principal:editor", "source:feed"] } } } }, "Acme", "kept"],
    [{ extra: { settings: { merge_policy: { authority: ["source:feed"] } } } }, "Acme Ltd", "overwritten"],
    [{ extra: { settings: { merge_policy: { newest_wins: true } } } }, "Acme Ltd", "overwritten"],
    [{ source: { target_branch_policy: { merge_policy: "auto_with_authority" } } }, "Acme Ltd", "overwritten"]
  ])("%j settles it as %s", async (options, name, outcome) => {
    const project = await corrected(options, { ...FIRM, name: { type: "string", authority: "feed" } })
    expect(await project.sync(file("a,Acme Ltd,Pune"))).toMatchObject({ local_edits: 1, conflicts: 0, merge: "merged" })
    expect(await project.valuesOfA()).toEqual([name, "Pune"])
    expect(await outcomes(project)).toMatchObject([{ outcome }])
  })

  test("an edit after the resolution is asked about again, not overwritten", async () => {
    const { merge, resolve, set, sync, valuesOfA } = await corrected()
    const { proposal } = await sync(file("a,Acme Ltd,Lyon"))
    await resolve(proposal, 1, "theirs")
    await set("a", { name: "Acme AG" })
    await expect(merge(proposal)).rejects.toThrow("1 open Conflict")
    expect(await valuesOfA()).toEqual(["Acme AG", "Lyon"])
  })

  test("a resolution outlives a new Attribute, and a plan says when it would not", async () => {
    const { apply, merge, resolve, sync, valuesOfA } = await corrected()
    const { proposal } = await sync(file("a,Acme Ltd,Lyon"))
    await resolve(proposal, undefined, { value: "Typed" })
    const { steps } = await apply({ ...FIRM, city: { type: "string", mapping: null } }, { dryRun: true })
    expect(steps.at(-1)).toMatchObject({ action: "close", subject: `Proposal ${proposal}` })
    await apply({ ...FIRM, note: { type: "string", mapping: null } })
    await merge(proposal)
    expect(await valuesOfA()).toEqual(["Typed", "Lyon", null])
  })

  test("and back again, the Proposal closes", async () => {
    const { show, sync } = await corrected()
    const { proposal } = await sync(file("a,Acme Ltd,Lyon"))
    await sync(file("a,Akme,Lyon"))
    expect((await show(proposal)).proposal.status).toBe("closed")
  })
})

test("reset shows what the Source last wrote, brings a deleted Record back, and ends the Conflicts", async () => {
  const { remove, reset, set, sync, valuesOfA } = await corrected()
  await sync(file("a,Akme,Pune"))
  await set("a", { city: "" })
  await reset("a", "city")
  expect(await valuesOfA()).toEqual(["Acme", "Pune"])
  await remove("a")
  expect(await sync(undefined, { full: true })).toMatchObject({ merge: "none" })
  expect(await reset("a")).toMatchObject({ added: 1 })
  expect(await reset("a")).toMatchObject({ revision: null })
  expect(await sync(file("a,Akme AG,Pune"))).toMatchObject({ local_edits: 0, merge: "merged" })
  await set("own", { name: "Mine" })
  await expect(reset("own")).rejects.toThrow("No Source has this Record")
})

test("a correction outlives a retype, and is still told from the Source's value", async () => {
  const { apply, rows, set, sync } = await store.project({ code: "string", size: "string" })
  await sync(lines("code,size", "1,05", "2,06"))
  await set("1", { size: "7" })
  await apply({ code: "integer", size: "integer" })
  expect(await sync()).toMatchObject({ merge: "none" })
  expect(await sync(lines("code,size", "1,8", "2,6"))).toMatchObject({ conflicts: 1 })
  expect(await rows()).toEqual([
    ["1", "7"],
    ["2", "6"]
  ])
})

test("an edit keeps to the schema", async () => {
  const { rows, set } = await store.project({
    code: "string",
    name: { type: "string", required: true, unique: true },
    size: "integer"
  })
  await set("a", { name: "x" })
  for (const [key, values, message] of [
    ["a", { size: "big" }, 'size: "big" is not an integer.'],
    ["a", { nmae: "y" }, "Did you mean name?"],
    ["a", { name: "" }, "name is required"],
    ["a", { code: "b" }, "part of the key"],
    ["b", { size: "1" }, "name is required"],
    ["b", { name: "x" }, "Item.name is unique"]
  ]) {
    await expect(set(key, values)).rejects.toThrow(message)
  }
  expect(await rows()).toEqual([["a", "x", null]])
})

test("a Record goes on syncing when its upstream value of a unique Attribute was given to another", async () => {
  const { set, sync, valuesOfA } = await corrected({}, { ...FIRM, name: { type: "string", unique: true } })
  await set("z", { name: "Akme" })
  expect(await sync(file("a,Akme,Pune"))).toMatchObject({ rows_failed: 0, merge: "merged" })
  expect(await valuesOfA()).toEqual(["Acme", "Pune"])
})

test("a revert does not leave a required value absent", async () => {
  const { apply, revert, sync } = await store.project(FIRM)
  await sync(file("a,,Lyon"))
  const { run } = await sync(file("a,Acme,Lyon"))
  await apply({ ...FIRM, name: { type: "string", required: true } })
  await expect(revert(run)).rejects.toThrow("Item.name is required")
})

test("a Conflict's number is not given to another", async () => {
  const { set, show, sync } = await corrected()
  const { proposal } = await sync(file("a,Acme Ltd,Lyon"))
  await set("a", { name: "Acme Ltd", city: "Bern" })
  await show(proposal)
  await sync(file("a,Acme Ltd,Pune"))
  expect((await show(proposal)).content.conflicts).toMatchObject([{ number: 2, theirs: "Pune" }])
})

describe("two Sources on one Kind", () => {
  const both = async (attributes, row) => {
    const project = await store.project(attributes, { rival: {} })
    await project.sync(file("a,Acme,Lyon"))
    return [project, await project.sync(file(row), { source: "rival" })]
  }

  test("do not disagree over case and spacing", async () => {
    const [{ get }, report] = await both(FIRM, "a,ACME,")
    expect([report.merge, report.local_edits, (await get("a")).values]).toEqual(["merged", 0, ["a", "Acme", "Lyon"]])
  })

  test("keep the authority's value when the other, which had it first, changes", async () => {
    const [{ get, sync }] = await both({ ...FIRM, name: { type: "string", authority: "rival" } }, "a,Acme,Lyon")
    expect(await sync(file("a,Apex,Lyon"))).toMatchObject({ merge: "merged", local_edits: 1 })
    expect((await get("a")).values[1]).toBe("Acme")
  })

  test("both give their values to a deleted Record that comes back", async () => {
    const rival = { attribute_mapping: { name: { column: "name" } }, local_edits: "source_wins" }
    const project = await store.project(FIRM, { rival })
    for (const source of ["feed", "rival"]) await project.sync(file("a,Acme,Lyon"), { source })
    await project.remove("a")
    await project.sync(file("a,Apex,"), { source: "rival" })
    expect([(await project.get("a")).values, await outcomes(project)]).toMatchObject([
      ["a", "Apex", "Lyon"],
      [{ type: "DV2", outcome: "overwritten" }]
    ])
  })

  test("need no review where one has the authority", async () => {
    const [{ get }, report] = await both(
      { code: "string", name: { type: "string", authority: "rival" }, city: { type: "string", authority: "feed" } },
      "a,Apex,Pune"
    )
    expect([report.merge, (await get("a")).values]).toEqual(["merged", ["a", "Apex", "Lyon"]])
  })
})

test("a held run lands when a person merges it, and a revert brings the Records back with their origins", async () => {
  const { blame, merge, revert, rows, set, show, sync } = await store.project({ code: "string", name: "string" })
  await sync(numbered(2500))
  const { proposal, run } = await sync(numbered(1200, (row) => `bad ${row}`))
  const { diff } = (await show(proposal, { offset: 1199, limit: 2 })).content
  expect(diff).toMatchObject({
    changed: 1200,
    removed: 1300,
    page: [{ after: ["k001199", "bad 1199"] }, { before: ["k001200", "name 1200"], after: undefined }]
  })
  await merge(proposal)
  await set("k000001", { name: "mine" })
  expect(await revert(run, { dryRun: true })).toEqual({
    revision: null,
    added: 1300,
    changed: 1199,
    removed: 0,
    kept: 1
  })
  expect(await rows()).toHaveLength(1200)
  await revert(run)
  expect(await sync()).toMatchObject({ merge: "none" })
  expect((await rows()).slice(0, 2)).toEqual([
    ["k000000", "name 0"],
    ["k000001", "mine"]
  ])
  expect((await blame("k002499"))[1]).toMatchObject({
    value: "name 2499",
    lineage: { revision: 2, locator: "items.csv:2501" }
  })
})

describe("an import", () => {
  const importInto = ({ domain, run }, ...table) =>
    run(
      Effect.gen(function* () {
        const input = yield* (yield* SourceReader).open({})
        return yield* (yield* Corrections).import({ domain, kind: "Item", actor: "importer" }, input)
      }).pipe(Effect.provide(SourceReaderFake(table)))
    )
  const HEADER = ["code", "name", "city", "_revision"]

  test("sets the cells that were edited, and undoes nothing newer", async () => {
    const project = await corrected()
    expect(
      await importInto(project, HEADER, ["a", "Akme", "Pune", "2"], ["z", "Zinc", "Oslo", "2"], ["n", "New", "", ""])
    ).toMatchObject({ added: 1, changed: 1 })
    expect(await project.valuesOfA()).toEqual(["Acme", "Pune"])
  })

  test.each([
    [["a", "Apex", "Lyon", "2"], "fake:3: name changed after Revision 2"],
    [["z", "Twice", "", ""], "fake:3: Its key is on line 2 too"],
    [["a", "Apex", "Lyon", "99"], "not the number of a Revision"]
  ])("with the row %j lands nothing", async (row, message) => {
    const project = await corrected()
    await expect(importInto(project, HEADER, ["z", "Edited", "Oslo", "2"], row)).rejects.toThrow(message)
    expect((await project.get("z")).values[1]).toBe("Zinc")
  })
})
