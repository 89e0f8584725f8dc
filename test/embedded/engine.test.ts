import { existsSync, readdirSync, statSync } from "node:fs"
import { join } from "node:path"
import { expect, test, vi } from "vitest"
import { cliIn, newCli } from "../support/cli.js"
import { newDatabase, newFolder } from "../support/databases.js"
import { lines, numbered } from "../support/schemas.js"

vi.mock("node:fs", { spy: true })

test("only init and schema apply create the database, for its owner alone", async () => {
  const { folder, ok, run, write } = cliIn(newFolder())
  write("schema.yaml", "domain: {id: d}")
  for (const words of [["sync", "d", "s"], ["sql", "SELECT 1"], ["migrate"]]) {
    expect(await run(...words)).toMatchObject({ status: 1, stderr: expect.stringContaining("There is no database") })
  }
  expect(await ok("schema", "apply", "schema.yaml", "--dry-run")).toContain("add    Domain d")
  expect(readdirSync(folder)).toEqual(["schema.yaml"])
  await ok("schema", "apply", "schema.yaml")
  expect(statSync(join(folder, ".lorebase")).mode & 0o777).toBe(0o700)
  expect(existsSync(join(folder, ".lorebase/.gitignore"))).toBe(true)
})

test("commands that start together take turns, and lose nothing", async () => {
  const { json, run, write } = await newCli("embedded")
  const domains = ["one", "two", "three"]
  for (const domain of domains) write(`${domain}.yaml`, `domain: {id: ${domain}}`)
  const results = await Promise.all(domains.map((domain) => run("schema", "apply", `${domain}.yaml`)))
  expect(results.map(({ status }) => status)).toEqual([0, 0, 0])
  expect((await json("audit", "verify")).domains.map(({ domain }) => domain)).toEqual([
    "one",
    "template",
    "three",
    "two"
  ])
})

test("a commit reaches the disk before it is acknowledged", async () => {
  const { fsyncSync } = await import("node:fs")
  const { openDurably } = await import("../../layers/database/durablePglite.js")
  const { environment } = await newDatabase("embedded")
  const engine = await openDurably(join(environment.LOREBASE__DATABASE__DIR, "postgres"))
  await engine.exec("CREATE TABLE kept (n integer); BEGIN; INSERT INTO kept VALUES (1)")
  fsyncSync.mockClear()
  await engine.exec("COMMIT")
  expect(fsyncSync).toHaveBeenCalled()
  await engine.close()
})

test("the space of replaced rows is used again", async () => {
  const { json, ok, write } = await newCli("embedded")
  write("items.csv", lines("code,name", "a,b"))
  await ok("init", "items.csv")
  const sizes = []
  for (const edition of [1, 2, 3, 4, 5]) {
    write("items.csv", numbered(10_000, () => edition) + "a,b\n")
    await ok("sync", "data", "items")
    if (edition % 3 === 2) {
      sizes.push((await json("sql", "SELECT pg_relation_size('lorebase.live_2_1') AS bytes"))[0].bytes)
    }
  }
  expect(sizes[1]).toBeLessThan(sizes[0] * 1.2)
})
