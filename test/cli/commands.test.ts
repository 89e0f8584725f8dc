import { expect, test } from "vitest"
import { parse } from "yaml"
import { newCli } from "../support/cli.js"
import { lines } from "../support/schemas.js"

const NAMES = ["--domain", "supply", "--kind", "Supplier", "--source", "approved.suppliers"]
const HEADER = "Supplier Code,Name,Orders,Limit,Seen At"
const SUPPLIER = ["supply", "Supplier"]

test("a file becomes a table, and an edit becomes history", async () => {
  const { json, ok, read, start, write } = await newCli()
  const first = ["00123,Nordmetall,9223372036854775807,10.50,2024-03-31 02:30:00.000001", '1,"Fils, Frères",,7.00,']
  write("suppliers.csv", lines(HEADER, ...first))
  expect(await ok("init", "suppliers.csv", ...NAMES)).toMatch(/Supplier Code +supplier_code +string +key/)
  expect(parse(read("lorebase.yaml"))).toEqual({ scribe: { sources: { csv: { allowed_roots: ["suppliers.csv"] } } } })
  expect(await ok("schema", "show", "supply")).toBe(read("supply.schema.yaml"))

  const elsewhere = { TZ: "Europe/Berlin", LC_ALL: "tr_TR.UTF-8" }
  const { stdout } = await start(["sync", "supply", "approved.suppliers", "--json"], elsewhere).result
  expect(JSON.parse(stdout)).toMatchObject({
    run: 1,
    status: "succeeded",
    rows_read: 2,
    added: 2,
    revision: 2,
    merge: "merged",
    row_errors: []
  })
  expect(await ok("records", "list", "--format", "jsonl", ...SUPPLIER)).toBe(
    lines(
      '{"supplier_code":"00123","name":"Nordmetall","orders":9223372036854775807,"limit":"10.50","seen_at":"2024-03-31T02:30:00.000001Z"}',
      '{"supplier_code":"1","name":"Fils, Frères","orders":null,"limit":"7.00","seen_at":null}'
    )
  )

  write("suppliers.csv", lines(HEADER, first[0], "1,Fils,,7.00,", "2,Bad,many,,"))
  expect(await ok("sync", "supply", "approved.suppliers")).toContain(
    'suppliers.csv:4, column Orders: "many" is not an integer.'
  )
  expect(await json("dead-letters", "list", "supply", "approved.suppliers")).toMatchObject([
    { locator: "suppliers.csv:4", column: "Orders" }
  ])
  expect(await json("runs", "list", "supply")).toMatchObject([{ run: 2, changed: 1, rows_failed: 1 }, { run: 1 }])
  expect(await ok("runs", "show", "supply", "2")).toContain("landed as Revision 3")
  expect(JSON.parse(await ok("records", "get", ...SUPPLIER, "--json", "1", "--at=2")).name).toBe("Fils, Frères")
  expect(await ok("records", "history", ...SUPPLIER, "1")).toContain("name: Fils, Frères → Fils")
  expect((await json("records", "blame", ...SUPPLIER, "1")).slice(0, 2)).toMatchObject([
    { attribute: "supplier_code", revision: 2 },
    {
      attribute: "name",
      value: "Fils",
      revision: 3,
      source: "approved.suppliers",
      run: 2,
      locator: "suppliers.csv:3",
      actor: "svc_scribe"
    }
  ])
  expect(await json("sql", "SELECT count(*) AS versions FROM supply.supplier_history")).toEqual([{ versions: 3 }])
  expect(await json("audit", "verify")).toMatchObject({ ok: true })
  expect(await json("migrate")).toEqual({ version: 1, applied: [] })
})

test("init adds a second file, and overwrites nothing", async () => {
  const { json, ok, read, run, write } = await newCli()
  write("parts.csv", lines("id,name", "1,Axle"))
  write("2024 orders.csv", lines("id,day", "1,31.01.2024"))
  await ok("init", "parts.csv")
  write("data.schema.yaml", `# Reviewed in March\n${read("data.schema.yaml")}`)
  const before = read("data.schema.yaml")
  expect(await json("init", "parts.csv")).toMatchObject({ created: false, kind: "Parts" })
  expect(await run("init", "2024 orders.csv", "--source", "parts")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("has a Source parts already")
  })
  expect(read("data.schema.yaml")).toBe(before)

  const { kind, source } = await json("init", "2024 orders.csv")
  expect(parse(read("data.schema.yaml"))).toMatchObject(parse(before))
  expect(read("data.schema.yaml")).toContain("# Reviewed in March")
  await ok("sync", "data", source)
  expect(await ok("records", "list", "data", kind, "--format", "csv")).toBe(lines("id,day", "1,2024-01-31"))
})

test("a failed sync prints its report, says why in a sentence, and exits with 1", async () => {
  const { ok, run, write } = await newCli()
  write("parts.csv", lines("id,name", "1,Axle"))
  await ok("init", "parts.csv")
  write("parts.csv", lines("id,title", "1,Axle"))
  const error =
    'parts.csv:1: The header lacks "name". Its columns are "id", "title". Fix the file, or the Source\'s mapping.'
  const { status, stderr, stdout } = await run("sync", "data", "parts", "--json")
  expect([status, stderr, JSON.parse(stdout)]).toMatchObject([1, `${error}\n`, { status: "failed", error }])
  expect(JSON.parse((await run("sync", "data", "part", "--json")).stdout)).toEqual({
    status: "failed",
    error: expect.stringContaining("Did you mean parts?")
  })
})

test("control characters reach a person spelled out, and a program as they are", async () => {
  const { ok, write } = await newCli()
  const name = "\x1b[2J\x9b\u202eevil"
  write("parts.csv", lines("id,name\x1b", `-5,${name}`))
  const shown = [
    await ok("init", "parts.csv"),
    await ok("sync", "data", "parts"),
    await ok("records", "list", "data", "Parts")
  ]
  for (const command of ["get", "history", "blame"]) shown.push(await ok("records", command, "data", "Parts", "-5"))
  expect(shown.join("").replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u)
  expect(shown.at(-1)).toContain("\\u001b[2J\\u009b\\u202eevil")
  expect(await ok("records", "list", "data", "Parts", "--format", "csv")).toContain(name)
})
