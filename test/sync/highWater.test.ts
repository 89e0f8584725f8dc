import { expect, test } from "vitest"
import { readMark } from "../../src/mapping/increments.js"
import { HighWater } from "../../src/sync/HighWater.js"

test.each([
  ["\\x0000000000000005", "\\x0000000000000005"],
  ["\\x000000000000000a", "\\x0000000000000009"]
])("where an open transaction may commit %s, the watermark stops at %s", (ceiling, watermark) => {
  const highWater = new HighWater(undefined, undefined, 0)
  highWater.stayBelow(ceiling)
  highWater.take({ rows: [{ mark: readMark("\\x0000000000000009") }], errors: [] })
  expect(highWater.watermark([])).toBe(watermark)
})
