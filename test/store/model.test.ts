import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { lines } from "../support/schemas.js"
import { useStore } from "../support/store.js"

const store = useStore()

const row = fc.record({
  key: fc.constantFrom("a", "b", "c", "d"),
  x: fc.constantFrom("1", "1", "1.0", "2", "", "1", "2", "bad"),
  y: fc.constantFrom("p", "p", " p", "q")
})
const file = fc.oneof(
  { arbitrary: fc.uniqueArray(row, { selector: ({ key }) => key, maxLength: 4, size: "max" }), weight: 3 },
  fc.array(row, { maxLength: 6 })
)

/** The rules of a snapshot sync, on Maps. `state` holds, for each key, its values and where each was set. */
const playOnModel = (state, rows, revision) => {
  const read = rows.map(({ key, x, y }, index) => ({
    key,
    line: index + 2,
    isBad: x === "bad",
    values: [x === "" ? null : String(Number(x)), y.trim()]
  }))
  const fails = (one) =>
    one.isBad ||
    read.some((other) => other.key === one.key && (other.isBad || String(other.values) !== String(one.values)))
  const failed = read.filter(fails).length
  if (failed > 0 && failed === read.length) return { state, report: { status: "failed" } }

  const next = new Map([...state].filter(([key]) => failed > 0 || read.some((one) => one.key === key)))
  const counts = { added: 0, changed: 0, removed: state.size - next.size }
  let blanked = 0
  for (const { key, line, values } of read.filter(
    (one) => !fails(one) && read.find(({ key }) => key === one.key) === one
  )) {
    const before = state.get(key)
    if (String(before?.values) === String(values)) continue
    counts[before ? "changed" : "added"]++
    if (before?.values[0] && values[0] === null) blanked++
    const origins = values.map((value, at) =>
      value === (before?.values[at] ?? null) ? before?.origins[at] : `${revision} items.csv:${line}`
    )
    next.set(key, { values, origins })
  }
  const isHeld = state.size > 0 && (counts.removed === state.size || blanked === state.size)
  const merge = isHeld ? "open" : counts.added + counts.changed + counts.removed > 0 ? "merged" : "none"
  return {
    state: merge === "merged" ? next : state,
    report: { status: "succeeded", rows_failed: failed, ...counts, merge }
  }
}

const tableOf = (state) => [...state].sort().map(([key, { values }]) => [key, ...values])

test("after any series of files, the store agrees with a plain model on Records, origins and every earlier Revision", () =>
  fc.assert(
    fc.asyncProperty(fc.array(file, { minLength: 4, maxLength: 8 }), async (files) => {
      const { blame, rows, sync } = await store.project({ key: "string", x: "integer", y: "string" })
      const states = [new Map()]
      for (const content of files) {
        const { report, state } = playOnModel(states.at(-1), content, states.length + 1)
        expect(await sync(lines("key,x,y", ...content.map(({ key, x, y }) => `${key},${x},${y}`)))).toMatchObject(
          report
        )
        if (report.merge === "merged") states.push(state)
        expect(await rows()).toEqual(tableOf(state))
      }
      for (const [index, state] of states.entries()) {
        const at = String(index + 1)
        expect(await rows({ at })).toEqual(tableOf(state))
        for (const [key, { origins }] of state) {
          const found = (await blame(key, { at }))
            .slice(1)
            .map(({ lineage }) => lineage && `${lineage.revision} ${lineage.locator}`)
          expect(found).toEqual(origins)
        }
      }
    }),
    { numRuns: 25 }
  ))
