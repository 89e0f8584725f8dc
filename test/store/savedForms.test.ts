import { expect, test } from "vitest"
import { read } from "../support/reading.js"
import { CLEAN, RECORDS, SAVED_FORMS } from "../support/savedForms.js"
import { useStore } from "../support/store.js"

const store = useStore()
const ATTRIBUTES = {
  code: "string",
  legal_name: "string",
  score: "integer",
  price: "decimal(8,2)",
  active: "boolean",
  since: "date"
}

test.each(Object.entries(SAVED_FORMS))("a file with %s gives the Records of a clean one", async (_, content) => {
  const { rows, sync } = await store.project(ATTRIBUTES)
  expect(await sync(content)).toMatchObject({ status: "succeeded", rows_read: 3, rows_failed: 0, unmapped_columns: [] })
  expect(await rows()).toEqual(RECORDS)
  expect(await sync(CLEAN)).toMatchObject({ status: "succeeded", merge: "none" })

  // As init reads it, with no mapping to say what the header is.
  const { columns, errors } = await read(content)
  expect([columns.map((name) => name.toLowerCase()).sort(), errors]).toEqual([
    ["active", "code", "legal name", "price", "score", "since"],
    []
  ])
})
