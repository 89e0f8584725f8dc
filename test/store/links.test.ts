import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { expect, test } from "vitest"
import { Corrections } from "../../services/Corrections.js"
import { Records } from "../../services/Records.js"
import { Reviews } from "../../services/Reviews.js"
import { lines } from "../support/schemas.js"
import { useStore } from "../support/store.js"

const store = useStore()
const ITEM = { code: "string", name: "string" }
const file = (...rows) => lines("code,name,owner", ...rows)
const relation = (cardinality) => ({
  extra: { relations: { parent: { from_kind: "Item", to_kind: "Item", cardinality } } }
})

const linked = async (cardinality, attributes = ITEM, { columns = ["owner"], ...options } = {}) => {
  const project = await store.project(attributes, {
    ...relation(cardinality),
    source: { relation_mapping: [{ relation: "parent", columns }] },
    ...options
  })
  const listing = Effect.flatMap(Records, ({ links }) =>
    links({ domain: project.domain, relation: "parent" }, (_, batches) => Stream.runCollect(batches))
  )
  return {
    ...project,
    links: async () => [...(await project.run(listing))].flat().map((ends) => ends.join(">")),
    link: (action, from, to) => project.call(Corrections, "link", { relation: "parent", from, to }, action)
  }
}

test("a Link shows once its Record has arrived, in SQL too, and is no Attribute", async () => {
  const { domain, links, rows, sync } = await linked("many_to_one")
  await sync(file("a,A,", "b,B,a", "c,C,late"))
  expect([await links(), (await rows())[1]]).toEqual([["b>a"], ["b", "B"]])
  await sync(file("a,A,", "b,B,", "c,C,late", "late,L,a"))
  expect(await store.sql(`SELECT * FROM ${domain}.parent ORDER BY 1`)).toEqual([
    { from_code: "c", to_code: "late" },
    { from_code: "late", to_code: "a" }
  ])
})

test("a many_to_one Link that a person set stays in place of the Source's", async () => {
  const { link, links, sync } = await linked("many_to_one")
  await sync(file("a,A,", "b,B,", "c,C,a", "d,D,"))
  await link("add", "c", "b")
  expect(await sync(file("a,A,", "b,B,", "c,C2,d", "d,D,"))).toMatchObject({ merge: "merged", conflicts: 0 })
  expect(await links()).toEqual(["c>b"])
})

test("among many, a person's Link is not removed, and one they removed stays so until upstream changes it", async () => {
  const { link, links, sync } = await linked("many_to_many")
  const owned = (owner, name = "C") => sync(file("a,A,", "b,B,a", `c,${name},${owner}`, "d,D,"))
  await owned("a")
  await link("add", "c", "b")
  await link("remove", "c", "a")
  await owned("a", "C2")
  expect(await links()).toEqual(["b>a", "c>b"])
  await owned("d")
  expect(await links()).toEqual(["b>a", "c>b", "c>d"])
  await owned("a")
  expect(await links()).toEqual(["b>a", "c>a", "c>b"])
  await expect(link("remove", "c", "d")).rejects.toThrow("There is no Link")
})

test("a Link that came through a branch outlives the syncs after its merge", async () => {
  const { call, links, merge, sync } = await linked("many_to_many")
  const owned = (owner) => sync(file("a,A,", "b,B,", `c,C,${owner}`, "d,D,", "e,E,"))
  await owned("a")
  await call(Reviews, "createBranch", { branch: "more" })
  await call(Corrections, "link", { relation: "parent", from: "c", to: "e", branch: "more" }, "add")
  await owned("b")
  await merge(await call(Reviews, "open", { branch: "more" }))
  await owned("d")
  expect(await links()).toEqual(["c>d", "c>e"])
})

test.each(["one_to_one", "one_to_many"])("under %s no Record is the target of two", async (cardinality) => {
  const { link, links, sync } = await linked(cardinality)
  expect(await sync(file("a,A,", "b,B,a", "c,C,b", "d,D,b"))).toMatchObject({ added: 2, rows_failed: 2 })
  await expect(link("add", "a", "a")).rejects.toThrow("The target of parent is unique")
  expect(await links()).toEqual(["b>a"])
})

test.each(["many_to_one", "many_to_many"])("a %s Link can lead to a composite key", async (cardinality) => {
  const { link, links, sync } = await linked(
    cardinality,
    { shop: "string", no: "integer" },
    { key: ["shop", "no"], columns: ["in", "at"] }
  )
  expect(await sync(lines("shop,no,in,at", "x,1,,", "x,2,x,01", "x,3,x,"))).toMatchObject({
    added: 2,
    row_errors: [{ locator: "items.csv:4" }]
  })
  await link("add", '["x", 1]', '["x", 2]')
  expect(await links()).toEqual(['["x",1]>["x",2]', '["x",2]>["x",1]'])
})

test("a person's Links outlive a retype of the key that they lead to", async () => {
  const { apply, link, links, sync } = await linked(
    "many_to_many",
    { shop: "string", no: "integer" },
    { key: ["shop", "no"], columns: ["in", "at"] }
  )
  await sync(lines("shop,no,in,at", "x,1,,", "x,2,x,1"))
  await link("remove", '["x", 2]', '["x", 1]')
  await link("add", '["x", 2]', '["x", 2]')
  await apply({ shop: "string", no: "string" })
  expect(await sync()).toMatchObject({ merge: "none" })
  expect(await links()).toEqual(['["x","2"]>["x","2"]'])
})

test("Links outlive a change of cardinality that they fit", async () => {
  const { apply, link, links, sync } = await linked("many_to_one")
  await sync(file("a,A,", "b,B,a", "c,C,a"))
  await apply(ITEM, relation("many_to_many"))
  await expect(apply(ITEM, relation("one_to_many"))).rejects.toThrow("cannot be unique")
  await link("add", "c", "b")
  await expect(apply(ITEM, relation("many_to_one"))).rejects.toThrow("more than one Link")
  expect(await links()).toEqual(["b>a", "c>a", "c>b"])
})
