import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { holdOn } from "../../src/sync/holds.js"
import { LastWritten } from "../../src/sync/LastWritten.js"
import { RepeatFinder } from "../../src/sync/RepeatFinder.js"

test.each([
  [100, 20, 0.2, undefined],
  [100, 21, 0.2, "mass_removal"],
  [12, 10, 0.2, undefined],
  [12, 11, 0.2, "mass_removal"],
  [3, 3, 0.2, "mass_removal"],
  [0, 0, 0.2, undefined],
  [100, 57, 0.57, undefined],
  [100, 99, 1, undefined],
  [100, 100, 1, "mass_removal"]
])("of %i Records, removing %i under a share of %f is held as %s", (held, removed, fraction, reason) => {
  expect(holdOn({ held, added: 0, changed: 0, removed, blanked: [] }, fraction)?.reason).toBe(reason)
  const blanking = { held, added: 0, changed: removed, removed: 0, blanked: [{ attribute: "a", records: removed }] }
  expect(holdOn(blanking, fraction)?.reason).toBe(reason && "mass_change")
})

test("LastWritten agrees with a Set, also when digests share their first words", () => {
  const digest = (id) => Uint32Array.of(id % 3, 0, 0, id)
  const packed = (ids) => ids.map((id) => new Uint8Array(digest(id).buffer))
  const idsIn = (bytes) => [...new Uint32Array(bytes.buffer)].filter((_, word) => word % 4 === 3)
  const ids = fc.uniqueArray(fc.nat(40))
  fc.assert(
    fc.property(ids, fc.array(fc.nat(40)), ids, (written, read, contested) => {
      const table = new LastWritten(packed(written))
      expect(read.map((id, row) => table.claim(digest(id), row + 1))).toEqual(
        read.map((id, row) => written.includes(id) && read.indexOf(id) === row)
      )
      const twice = contested.filter((id) => written.includes(id) && read.includes(id))
      const { digests, lines } = table.accountFor(packed(contested))
      expect([idsIn(digests), lines]).toEqual([twice, twice.map((id) => read.indexOf(id) + 1)])
      expect(idsIn(table.gone())).toEqual(written.filter((id) => !read.includes(id) && !contested.includes(id)))
    })
  )
})

test("RepeatFinder counts what a Set drops", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ maxLength: 2 }), { maxLength: 3000, size: "max" }), (texts) => {
      const finder = new RepeatFinder()
      texts.forEach((text) => finder.add(text))
      expect(finder.repeats()).toBe(texts.length - new Set(texts).size)
    }),
    { numRuns: 30 }
  )
})
