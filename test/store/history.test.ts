import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { Audit } from "../../services/Audit.js"
import { Catalog } from "../../services/Catalog.js"
import { lines, numbered } from "../support/schemas.js"
import { useStore } from "../support/store.js"

const store = useStore()

const withLife = async () => {
  const project = await store.project({ code: "string", name: "string", city: "string" })
  for (const row of ["a,Axle,Lyon", "a,Axle,Pune", "z,Other,Oslo", "a,Axle,"]) {
    await project.sync(lines("code,name,city", "b,Bolt,Graz", row))
  }
  return project
}

test("a Record's history has each change with its origin, across a removal", async () => {
  const entries = await (await withLife()).history("a")
  expect(
    entries.map(({ change, changes, lineage }) => [
      lineage.revision,
      change,
      lineage.locator,
      changes.map(({ value }) => value)
    ])
  ).toEqual([
    [2, "added", "items.csv:3", ["a", "Axle", "Lyon"]],
    [3, "changed", "items.csv:3", ["Pune"]],
    [4, "removed", null, [null, null, null]],
    [5, "added", "items.csv:3", ["a", "Axle"]]
  ])
  expect(entries[0].lineage).toMatchObject({ origin: "source_sync", actor: "svc_scribe", source: "feed" })
})

test("a value that did not change keeps the origin that set it", async () => {
  const { blame } = await withLife()
  expect((await blame("a", { at: "3" })).map(({ lineage, value }) => [value, lineage.revision])).toEqual([
    ["a", 2],
    ["Axle", 2],
    ["Pune", 3]
  ])
  await expect(blame("a", { at: "4" })).rejects.toThrow("Revision 4 removed it")
})

test("--at takes a time, to the microsecond", async () => {
  const { get, history, rows } = await withLife()
  const [first, second] = await history("a")
  expect((await get("a", { at: first.lineage.time })).values[2]).toBe("Lyon")
  expect((await get("a", { at: second.lineage.time })).values[2]).toBe("Pune")
  await expect(rows({ at: "2001-01-01" })).rejects.toThrow("did not exist yet")
  await expect(rows({ at: "6" })).rejects.toThrow("has no Revision 6. Choose from 1 to 5")
  await expect(rows({ at: "yesterday" })).rejects.toThrow("neither a Revision's number nor a time")
})

test("the history view has every version, end to end in time", async () => {
  const { domain } = await withLife()
  expect(
    await store.sql(`
      SELECT city, _revision, _origin, _locator, _valid_to = lead(_valid_from) OVER (ORDER BY _revision) AS meets, _valid_to IS NULL AS current
      FROM ${domain}.item_history WHERE code = 'a' ORDER BY _revision`)
  ).toEqual([
    { city: "Lyon", _revision: 2, _origin: "source_sync", _locator: "items.csv:3", meets: true, current: false },
    { city: "Pune", _revision: 3, _origin: "source_sync", _locator: "items.csv:3", meets: false, current: false },
    { city: null, _revision: 5, _origin: "source_sync", _locator: "items.csv:3", meets: null, current: true }
  ])
})

test("nothing can be written through a view", async () => {
  const { domain } = await withLife()
  for (const statement of ["UPDATE VIEW SET name = 'x'", "DELETE FROM VIEW", "DELETE FROM VIEW_history"]) {
    await expect(store.sql(statement.replace("VIEW", `${domain}.item`))).rejects.toThrow(
      /cannot (update|delete from) view/
    )
  }
})

describe("the audit chain and the outbox", () => {
  const audited = async () => {
    const project = await store.project({ code: "string", name: "string" })
    for (const content of [numbered(2), numbered(0), ""]) await project.sync(content)
    const domain = await project.run(Effect.flatMap(Catalog, (catalog) => catalog.domain(project.domain)))
    return { id: domain.id, verify: () => project.run(Effect.flatMap(Audit, (audit) => audit.verify(domain))) }
  }

  test("record what happened, and who asked", async () => {
    const { id, verify } = await audited()
    const entries = await store.sql(
      "SELECT actor, action, details FROM lorebase.audit_entries WHERE domain_id = $1 ORDER BY seq",
      [id]
    )
    expect(entries.map(({ action }) => action).join(" ")).toBe(
      "revision.land schema.apply proposal.open revision.land proposal.merge source.sync proposal.open source.sync source.sync"
    )
    expect(entries[5]).toMatchObject({ actor: "svc_scribe", details: { requested_by: "tester", revision: 2 } })
    const events = await store.sql("SELECT type FROM lorebase.outbox WHERE domain_id = $1 ORDER BY id", [id])
    expect(events.map(({ type }) => type).join(" ")).toBe(
      "revision.landed proposal.opened revision.landed proposal.merged proposal.opened proposal.blocked run.failed"
    )
    expect(await verify()).toMatchObject({ entries: 9, broken: null })
  })

  test.each([
    ["UPDATE lorebase.audit_entries SET actor = 'other' WHERE seq = 4", 4],
    ["UPDATE lorebase.audit_entries SET at = at + interval '1 microsecond' WHERE seq = 2", 2],
    ["UPDATE lorebase.audit_entries SET details = '{}' WHERE seq = 9", 9],
    ["DELETE FROM lorebase.audit_entries WHERE seq = 3", 3],
    ["DELETE FROM lorebase.audit_entries WHERE seq > 7", 8],
    ["DELETE FROM lorebase.audit_entries WHERE true", 1]
  ])("%s is found", async (tampering, entry) => {
    const { id, verify } = await audited()
    await store.sql(`${tampering} AND domain_id = ${id}`)
    expect((await verify()).broken.entry).toBe(entry)
  })
})
