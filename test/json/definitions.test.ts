import * as Either from "effect/Either"
import { expect, test } from "vitest"
import { HttpDefinition } from "../../src/schema/httpDefinition.js"
import { planSteps } from "../../src/schema/plan.js"
import { connectionRefusal, originsFor } from "../../src/settings/allowedConnections.js"
import { layerSettings } from "../../src/settings/layering.js"
import { decodeStrictly } from "../../src/yaml/mistakes.js"
import { itemSchema, modelOf } from "../support/schemas.js"

const mistakesIn = (http) =>
  Either.getOrElse(Either.flip(decodeStrictly(HttpDefinition, http)), () => [])
    .map(({ message, path }) => `${path.join(".")}: ${message}`)
    .join("\n")

test.each([
  ...["Authorization", "cookie", "X-Api-Key", "PRIVATE-TOKEN", "X-Client-Secret"].map((name) => [
    { [name]: "hunter2" },
    `headers.${name}: A credential stays out`
  ]),
  [{ "X-Tenant": "hunter2 secret://env/A" }, "whole value"],
  ...["Host", "content-length", "Transfer-Encoding"].map((name) => [{ [name]: "secret://env/A" }, "cannot be set"]),
  [{ "X Y": "a" }, "not the name of a header"],
  [{ "X-A": "hunter2\r\nX-B: c" }, "one line"],
  [{ "X-A": "a", "x-a": "b" }, "given twice"]
])("the headers %j are refused, without their value", (headers, message) => {
  expect(mistakesIn({ headers })).toContain(message)
  expect(mistakesIn({ headers })).not.toContain("hunter2")
})

test.each([
  [{ type: "cursor" }, "Give cursor_path"],
  [{ type: "offset" }, "Give page_size"],
  [{ type: "page", size_param: "n" }, "Give page_size"],
  [{ cursor_path: "next" }, "pagination.cursor_path: This is for type: cursor"]
])("the pagination %j is refused", (pagination, message) => expect(mistakesIn({ pagination })).toContain(message))

test.each([
  ["{reference: secret://env/A, origin: 'https://u:hunter2@h/p'}", "origin: Expected an origin"],
  ["{reference: secret://env/A, domain: [a]}", "Did you mean domains?"],
  ["hunter2", "Expected a reference"]
])("the entry %s is refused", (entry, message) => {
  const text = `scribe: {sources: {allowed_connections: [${entry}]}}`
  const mistakes = String(Either.merge(layerSettings({ name: "lorebase.yaml", text }, {})))
  expect(mistakes).toContain(message)
  expect(mistakes).not.toContain("hunter2")
})

test.each([
  ["https://API.example:443", "https://u:p@api.example/a?b", true],
  ["https://api.example", "http://api.example", false],
  ["https://api.example", "https://api.example:8443", false],
  ["https://api.example", "https://api.example@other.example", false],
  ["https://api.example", "/data/items.json", false],
  ["postgres://db.example:5432", "postgres://u:p@DB.example:5432/erp", true],
  ["postgres://db.example:5432", "postgres://other.example:5432/erp", false]
])("bound to %s, the connection %s is allowed: %s", (origin, value, isAllowed) => {
  const origins = Either.getOrThrow(originsFor([{ reference: "r", origin }], "r", "d"))
  expect(connectionRefusal(origins, value) === undefined).toBe(isAllowed)
})

test("a Source that changes only its type, as from json to jsonl, is a change of the schema", () => {
  const schema = (type) => itemSchema("d", { id: "integer" }, { source: { type } })
  const before = modelOf(schema("json"))
  expect(planSteps(before, modelOf(schema("jsonl"), before))).toEqual([
    { action: "change", subject: "Source feed", detail: "type" }
  ])
})
