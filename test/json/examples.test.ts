import { mkdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { newCli } from "../support/cli.js"
import { httpSettings } from "../support/jsonReading.js"
import { newReceiver } from "../support/receiver.js"

const [FILES, API, SETTINGS] = Array.from(
  readFileSync("docs/json-sources.md", "utf8").matchAll(/```yaml\n(.*?)```/gs),
  ([, example]) => example
)

const KINDS = `
domain: {id: d}
kinds:
  Product: {primary_key: [sku], attributes: {sku: {type: string}, price: {type: "decimal(8,2)"}, details: {type: json}}}
  Stock: {primary_key: [sku], attributes: {sku: {type: string}, count: {type: integer}}}
  Ticket: {primary_key: [id], attributes: {id: {type: integer}, assignee: {type: string}}}
`

test("the examples in the docs work, and a second run of the API sends its watermark", async () => {
  const ticket = (id, day) => ({
    id,
    assignee: { email: `${id}@example.com` },
    changed_at: `2024-03-0${day}T10:00:00Z`
  })
  const pages = [{ tickets: [ticket(1, 4)], paging: { after: "x" } }, { tickets: [ticket(2, 3)] }, { tickets: [] }]
  const { requests, url } = await newReceiver((response) => response.end(JSON.stringify(pages.shift())))
  const { folder, json, ok, write } = await newCli(process.env.SCRIBE_TEST_DSN ? "server" : "embedded", {
    ...httpSettings(),
    TICKETS_URL: `${url}/tickets`,
    TICKETS_TOKEN: "Bearer abc"
  })
  mkdirSync(join(folder, "data"))
  write("data/catalogue.json", '{"result":{"products":[{"sku":"a","price":{"net":1.000},"details":{"kg":2}}]}}')
  write("data/stock.jsonl", '{"sku":"a","count":3}\n')
  write("lorebase.yaml", `${SETTINGS.replace("https://help.example.com", url)}    json_files: {allowed_roots: [data]}`)
  const sources = (FILES + API.replace("sources:\n", "")).replaceAll(
    "    target_kind",
    "    target_branch_policy: {merge_policy: auto_when_clean}\n$&"
  )
  write("schema.yaml", KINDS + sources)
  await ok("schema", "apply", "schema.yaml")
  for (const source of ["catalogue", "stock", "tickets", "tickets"]) await ok("sync", "d", source)

  expect(await json("records", "list", "d", "Product")).toEqual([{ sku: "a", price: "1.00", details: { kg: 2 } }])
  expect(await json("records", "list", "d", "Stock")).toEqual([{ sku: "a", count: 3 }])
  expect(await json("records", "list", "d", "Ticket")).toEqual([
    { id: 1, assignee: "1@example.com" },
    { id: 2, assignee: "2@example.com" }
  ])
  expect(requests.map(({ url }) => decodeURIComponent(url))).toEqual([
    "/tickets?limit=100",
    "/tickets?limit=100&after=x",
    "/tickets?limit=100&changed_since=2024-03-04T09:55:00.000000Z"
  ])
  expect(requests[0].headers).toMatchObject({ authorization: "Bearer abc", "x-team": "support" })
})
