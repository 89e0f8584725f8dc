import * as Either from "effect/Either"
import { expect, test } from "vitest"
import { layerSettings } from "../../src/settings/layering.js"

const layer = (text, environment = {}) => Either.merge(layerSettings({ name: "lorebase.yaml", text }, environment))

test("with nothing set, no file and no connection is allowed", () => {
  expect(layer("")).toMatchObject({
    database: { dir: ".lorebase" },
    scribe: {
      worker: { principal: "svc_scribe" },
      sources: {
        allowed_connections: [],
        commit_batch: 5000,
        max_row_errors: 100,
        csv: { allowed_roots: [], encodings: ["utf-8"] }
      }
    }
  })
})

test("a variable wins over the file, which wins over the default", () => {
  const { sources } = layer("scribe: {sources: {commit_batch: 7, max_row_errors: 8}}", {
    LOREBASE__SCRIBE__SOURCES__MAX_ROW_ERRORS: "0"
  }).scribe
  expect([sources.commit_batch, sources.max_row_errors]).toEqual([7, 0])
})

test.each(['["a", "b c"]', "[a, b c]", "a, b c"])("a list in a variable may be %s", (text) => {
  expect(layer("", { LOREBASE__SCRIBE__SOURCES__CSV__ALLOWED_ROOTS: text }).scribe.sources.csv.allowed_roots).toEqual([
    "a",
    "b c"
  ])
})

test("an unknown key names its place and the nearest known one", () => {
  expect(layer("database:\n  dns: x\n", { LOREBASE__SCRIBE__SOURCES__COMIT_BATCH: "1" })).toEqual([
    'lorebase.yaml:2:3: database.dns: There is no key "dns" here. Did you mean dsn?',
    'LOREBASE__SCRIBE__SOURCES__COMIT_BATCH: There is no key "comit_batch" here. Did you mean commit_batch?'
  ])
})

test.each([
  "database: {dsn: mysql://u:hunter2@h}",
  'database: {dsn: "postgres://u:hunter2@h}',
  "database: postgres://u:hunter2@h"
])("the password in %s is in no message", (text) => {
  expect(layer(text)).toEqual([expect.stringMatching(/^lorebase.yaml:1:/)])
  expect(layer(text)[0]).not.toContain("hunter2")
})
