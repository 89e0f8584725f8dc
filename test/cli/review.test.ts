import { expect, test } from "vitest"
import { newCli } from "../support/cli.js"
import { lines } from "../support/schemas.js"

const PARTS = ["data", "Parts"]
const loaded = async () => {
  const cli = await newCli()
  cli.write("parts.csv", lines("id,name,size", "1,Axle,5", "2,Bolt,6"))
  await cli.ok("init", "parts.csv")
  await cli.ok("sync", "data", "parts")
  return cli
}

test("a spreadsheet's corrections go through a branch and a second person", async () => {
  const { json, ok, run, write } = await loaded()
  await ok("branches", "create", "data", "fixes")
  write("edit.csv", (await ok("records", "list", ...PARTS, "--for-edit")).replace("Bolt", "Long bolt"))
  expect(await json("records", "import", ...PARTS, "edit.csv", "--branch", "fixes", "--as", "author")).toMatchObject({
    changed: 1
  })
  expect(await ok("branches", "diff", "data", "fixes")).toBe(
    lines("0 added, 1 changed, 0 removed", "~ Parts 2", "    name: Bolt → Long bolt")
  )
  expect(await run("branches", "delete", "data", "fixes")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--yes")
  })

  const id = String((await json("proposals", "open", "data", "fixes", "--as", "author")).id)
  expect(await run("proposals", "merge", "data", id, "--as", "author")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("1 more approval")
  })
  expect(await json("users", "add", "second", "--steward", "data")).toEqual({
    name: "second",
    role: "editor",
    stewards: ["data"]
  })
  expect(await json("proposals", "approve", "data", id, "--as", "second")).toMatchObject({
    approvals: ["second"],
    blocking_rules: []
  })
  await ok("proposals", "merge", "data", id, "--as", "author")
  expect(await json("proposals", "list", "data")).toEqual([])
  expect((await json("records", "blame", ...PARTS, "2"))[1]).toMatchObject({
    value: "Long bolt",
    actor: "author",
    origin: "operation"
  })
})

test("init adds a second Source to a Kind, and its disagreement is a Conflict", async () => {
  const { json, ok, write } = await loaded()
  write("shop.csv", lines("article,title,width,price", "1,Axle,7,2.50", "2,Bolt,6,0.10"))
  await ok("init", "shop.csv", "--kind", "Parts", "--map", "name=title", "--map=size=width")
  const { merge, proposal } = await json("sync", "data", "shop")
  expect(merge).toBe("partial")
  expect(await json("proposals", "show", "data", String(proposal))).toMatchObject({
    status: "open",
    conflicts: [
      { number: 1, type: "DV3", key: "1", attribute: "size", ours: 5, theirs: 7, ours_origin: { source: "parts" } }
    ]
  })
  await ok("proposals", "resolve", "data", String(proposal), "--all", "--take", "ours")
  await ok("proposals", "merge", "data", String(proposal))
  expect(await ok("records", "list", ...PARTS, "--format", "csv")).toBe(
    lines("id,name,size,price", "1,Axle,5,2.50", "2,Bolt,6,0.10")
  )
})
