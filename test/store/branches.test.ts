import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { Catalog } from "../../services/Catalog.js"
import { Reviews } from "../../services/Reviews.js"
import { Users } from "../../services/Users.js"
import { lines } from "../support/schemas.js"
import { useStore } from "../support/store.js"

const store = useStore()
const FIRM = { code: "string", name: "string", city: "string" }
const file = (...rows) => lines("code,name,city", ...rows)
const branch = "fix"

const branched = async (options) => {
  const project = await store.project(FIRM, options)
  await project.sync(file("a,Akme,Lyon", "b,Bolt,Graz", "c,Cog,Oslo"))
  await project.call(Reviews, "createBranch", { branch })
  await project.set("a", { name: "Acme" }, { branch })
  await project.remove("b", { branch })
  await project.set("n", { name: "New" }, { branch })
  return { ...project, open: () => project.call(Reviews, "open", { branch }) }
}

test("a branch reads its base and its own changes, and main sees none of them", async () => {
  const { call, history, rows, storedRows, sync } = await branched()
  expect(await storedRows()).toBe(6)
  await sync(file("a,Akme,Pune", "b,Bolt,Graz", "c,Cog,Bern"))
  expect(await rows({ branch })).toEqual([
    ["a", "Acme", "Lyon"],
    ["c", "Cog", "Oslo"],
    ["n", "New", null]
  ])
  expect(await rows({ branch, at: "3" })).toEqual([
    ["a", "Acme", "Lyon"],
    ["b", "Bolt", "Graz"],
    ["c", "Cog", "Oslo"]
  ])
  expect(await rows()).toEqual([
    ["a", "Akme", "Pune"],
    ["b", "Bolt", "Graz"],
    ["c", "Cog", "Bern"]
  ])
  expect((await history("b", { branch })).map(({ change }) => change)).toEqual(["added", "removed"])
  expect(await call(Reviews, "diffBranch", { branch }, { offset: 0, limit: 9 })).toMatchObject({
    added: 1,
    changed: 1,
    removed: 1
  })
  await call(Reviews, "deleteBranch", { branch })
  expect(await storedRows()).toBe(3)
  await expect(rows({ branch })).rejects.toThrow('has no branch "fix"')
})

test("a merge keeps what main changed since, and who set each value, and its corrections stick", async () => {
  const { blame, merge, open, rows, sync } = await branched()
  await sync(file("a,Akme,Pune", "b,Bolt,Graz", "c,Cog,Oslo"))
  await merge(await open())
  await sync(file("a,Akme,Pune", "b,Bolt,Graz", "c,Cog,Bern"))
  expect(await rows()).toEqual([
    ["a", "Acme", "Pune"],
    ["c", "Cog", "Bern"],
    ["n", "New", null]
  ])
  expect((await blame("a")).map(({ lineage }) => lineage.actor)).toEqual(["svc_scribe", "editor", "svc_scribe"])
  expect(await rows({ branch })).toEqual([
    ["a", "Acme", "Pune"],
    ["c", "Cog", "Oslo"],
    ["n", "New", null]
  ])
})

test("a merge asks about each of the three kinds of Conflict", async () => {
  const { blame, merge, open, resolve, rows, show, sync } = await branched()
  const proposal = await open()
  await sync(file("a,Apex,Lyon", "b,Bolt,Bern", "c,Cog,Oslo", "n,Next,Rome"))
  expect((await show(proposal)).content.conflicts.map(({ label, type }) => `${label} ${type}`)).toEqual([
    "a DV1",
    "b DV2",
    "n DV3"
  ])
  await expect(resolve(proposal, 2, { value: "x" })).rejects.toThrow("Conflicts about one Attribute")
  await expect(resolve(proposal, undefined, { value: "x" })).rejects.toThrow("Conflicts about one Attribute")
  expect(await resolve(proposal, 1, { value: "Acme Apex" })).toEqual({ resolved: 1, open: 2 })
  expect(await resolve(proposal, undefined, "theirs")).toEqual({ resolved: 2, open: 0 })
  await merge(proposal)
  expect(await rows()).toEqual([
    ["a", "Acme Apex", "Lyon"],
    ["c", "Cog", "Oslo"],
    ["n", "New", "Rome"]
  ])
  expect((await blame("a"))[1].lineage).toMatchObject({ origin: "merge_resolution", actor: "resolver" })
})

test("a schema change asks before it drops a branch's values", async () => {
  const { apply, call, set } = await store.project(FIRM)
  await call(Reviews, "createBranch", { branch })
  await set("a", { city: "Paris" }, { branch })
  await expect(apply({ ...FIRM, city: "integer" })).rejects.toThrow("--allow-data-loss")
  await expect(apply({ code: "string", name: "string" })).rejects.toThrow("--allow-data-loss")
})

test("a Source's branch shows what waits, under the name of its template", async () => {
  const { rows, sync } = await store.project(FIRM, {
    source: { target_branch_policy: { branch_template: "in/{source}" } }
  })
  await sync(file("a,Akme,Lyon"))
  expect([await rows(), await rows({ branch: "in/feed" })]).toEqual([[], [["a", "Akme", "Lyon"]]])
})

describe("approvals", () => {
  test("nobody approves their own, and changed content drops them", async () => {
    const { call, merge, open, set } = await branched({ extra: { settings: { approvals: { required_approvals: 2 } } } })
    const proposal = await open()
    const approve = (actor) => call(Reviews, "approve", { proposal, actor })
    await expect(approve("editor")).rejects.toThrow("authors and viewers do not count")
    await approve("first")
    await expect(merge(proposal, "editor")).rejects.toThrow("needs 1 more approval")
    await set("c", { name: "Later" }, { branch })
    await expect(merge(proposal, "second")).rejects.toThrow("needs 1 more approval")
    await approve("first")
    expect(await merge(proposal, "second")).toBe(7)
  })

  test("lapse when a Conflict gets a value that nobody saw", async () => {
    const { call, merge, open, resolve, set } = await branched()
    const proposal = await open()
    await set("a", { name: "Apex" })
    await call(Reviews, "approve", { proposal, actor: "first" })
    await resolve(proposal, 1, { value: "Unseen" })
    await expect(merge(proposal, "editor")).rejects.toThrow("needs 1 more approval")
  })

  test("rules that name who approves stop an automatic merge, and an approval outlasts the same file", async () => {
    const environment = { LOREBASE__KEEPER__PROPOSALS__REQUIRED_ROLES: "admin" }
    const { call, domain, merge, run, sync } = await store.project(FIRM, {
      environment,
      extra: { settings: { approvals: { required_approvals_from_stewards: 1 } } }
    })
    const report = await sync(file("a,Akme,Lyon"))
    expect(report).toMatchObject({
      merge: "open",
      merge_blocked: "approvals",
      blocking_rules: ["required_approvals_from_stewards", "required_roles"]
    })
    await run(
      Effect.gen(function* () {
        const users = yield* Users
        yield* users.save("steward", "editor", [yield* (yield* Catalog).domain(domain)])
        yield* users.save("chief", "admin", [])
      })
    )
    await expect(merge(report.proposal, "chief")).rejects.toThrow("1 more steward")
    await call(Reviews, "approve", { proposal: report.proposal, actor: "steward" })
    await sync()
    expect(await merge(report.proposal, "chief")).toBe(2)
  })

  test("without auto_merge_protected every run waits", async () => {
    const { sync } = await store.project(FIRM, {
      environment: { LOREBASE__SCRIBE__SOURCES__AUTO_MERGE_PROTECTED: "false" }
    })
    expect(await sync(file("a,Akme,Lyon"))).toMatchObject({ merge: "open", blocking_rules: ["auto_merge_protected"] })
  })
})
