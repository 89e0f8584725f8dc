import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { PlainModel } from "../support/plainModel.js"
import { lines } from "../support/schemas.js"
import { useStore } from "../support/store.js"

const store = useStore()

const key = fc.constantFrom("a", "b", "c")
const field = fc.constantFrom("x", "y")
const value = fc.constantFrom("p", "q", "r", "s", null)
const source = fc.constantFrom("feed", "feed", "rival")
const index = fc.nat(50)
const weighted = (weight, action, fields) => ({
  weight,
  arbitrary: fc.record({ action: fc.constant(action), ...fields })
})
const step = fc.oneof(
  weighted(8, "upstream", {
    source,
    edits: fc.array(fc.record({ key, field, value, drops: fc.nat(5) }), { maxLength: 3 })
  }),
  weighted(4, "set", { key, field, value }),
  weighted(1, "delete", { key }),
  weighted(4, "resolve", { source, index, choice: fc.constantFrom("ours", "theirs", { value: "new" }) }),
  weighted(3, "merge", { source }),
  weighted(1, "close", { source }),
  weighted(2, "revert", { index })
)
const policy = fc.constantFrom("auto_clean_records", "auto_clean_records", "auto_when_clean", "proposal")

const tableOf = (records) =>
  [...records.keys()].sort().map((key) => [key, records.get(key).x?.value ?? null, records.get(key).y?.value ?? null])

const play = async (policies, steps, seen) => {
  const under = (name) => ({ target_branch_policy: { merge_policy: policies[name] } })
  const project = await store.project(
    { key: "string", x: "string", y: "string" },
    { source: under("feed"), rival: under("rival") }
  )
  const model = new PlainModel(policies)
  const files = { feed: new Map(), rival: new Map() }
  const proposals = {}
  const numberOf = async (source, { id }) =>
    (await project.show(proposals[source])).content.conflicts.find(
      ({ attribute, label }) => `${label} ${attribute?.name ?? "record"}` === id
    ).number

  const actions = {
    upstream: async ({ edits, source }) => {
      const file = files[source]
      for (const { drops, field, key, value } of edits) {
        if (drops === 0) file.delete(key)
        else file.set(key, { x: "p", y: "p", ...file.get(key), [field]: value })
      }
      const report = await project.sync(
        lines("key,x,y", ...Array.from(file, ([key, { x, y }]) => [key, x, y].join(","))),
        { source }
      )
      expect(report).toMatchObject({ status: "succeeded", merge: model.sync(source, file, report.run) })
      proposals[source] = report.proposal
      seen.add(report.merge)
    },
    set: ({ field, key, value }) => (model.set(key, field, value), project.set(key, { [field]: value ?? "" })),
    delete: ({ key }) => model.main.has(key) && (model.delete(key), project.remove(key)),
    resolve: async ({ choice, index, source }) => {
      const open = model.waiting[source] ? model.openConflicts(source) : []
      const conflict = open[index % open.length]
      if (conflict === undefined || (conflict.type === "DV2" && choice.value)) return
      await project.resolve(proposals[source], await numberOf(source, conflict), choice)
      model.resolve(source, conflict, choice)
      seen.add(conflict.type)
    },
    merge: async ({ source }) => {
      if (!model.waiting[source]) return
      const merging = project.merge(proposals[source])
      await (model.merge(source) ? merging : expect(merging).rejects.toThrow("open Conflict"))
    },
    close: ({ source }) =>
      model.waiting[source] && ((model.waiting[source] = undefined), project.close(proposals[source])),
    revert: async ({ index }) => {
      const landing = model.landings[index % model.landings.length]
      if (landing === undefined) return
      model.revert(landing.run)
      if ((await project.revert(landing.run)).revision !== null) seen.add("revert")
    }
  }

  for (const { action, ...details } of steps) {
    await actions[action](details)
    for (const [key, record] of model.main) {
      const origins = (await project.blame(key)).map(
        ({ lineage }) => lineage && (lineage.source ? `${lineage.source} ${lineage.run}` : lineage.actor)
      )
      expect([key, ...origins]).toEqual([key, record.key.by, record.x?.by, record.y?.by])
    }
    for (const source of Object.keys(files).filter((name) => model.waiting[name])) {
      const { conflicts } = (await project.show(proposals[source])).content
      const open = conflicts
        .filter(({ take }) => take === null)
        .map(({ attribute, label, type }) => `${label} ${attribute?.name ?? "record"} ${type}`)
      expect(open.sort()).toEqual(
        model
          .openConflicts(source)
          .map(({ id, type }) => `${id} ${type}`)
          .sort()
      )
    }
    expect(await project.rows()).toEqual(tableOf(model.main))
    for (const [at, records] of model.snapshots.entries()) {
      expect(await project.rows({ at: String(at + 1) })).toEqual(tableOf(records))
    }
  }
}

test("two Sources, edits, reviews and reverts leave the store as they leave a plain model, after every step", async () => {
  const seen = new Set()
  const games = fc.asyncProperty(
    fc.record({ feed: policy, rival: policy }),
    fc.array(step, { minLength: 25, maxLength: 25 }),
    (policies, steps) => play(policies, steps, seen)
  )
  await fc.assert(games, { numRuns: Number(process.env.SCRIBE_TEST_GAMES ?? 16), endOnFailure: true })
  expect([...seen].sort()).toEqual(["DV1", "DV2", "DV3", "merged", "none", "open", "partial", "revert"])
}, 1_800_000)
