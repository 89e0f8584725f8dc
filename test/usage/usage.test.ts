import { expect, test } from "vitest"
import { cliIn } from "../support/cli.js"
import { newFolder } from "../support/databases.js"

test.each([
  [["recrods"], /Did you mean records\?/],
  [["records"], /records blame DOMAIN KIND KEY/],
  [["sync", "d"], /Missing argument <SOURCE>\nUsage: lorebase-scribe sync DOMAIN SOURCE/],
  [["sync", "d", "--dryrun"], /There is no option --dryrun. Did you mean --dry-run\?/],
  [["sync", "d", "s", "extra"], /extra/],
  [["records", "list", "d", "k", "--format", "xml"], /table, csv, jsonl/],
  [["records", "list", "d", "k", "--limit"], /--limit needs a value/],
  [["init", "a.csv", "--encoding", "klingon"], /--encoding: Expected an encoding/]
])("%j is wrong usage", async (words, message) => {
  expect(await cliIn(newFolder()).run(...words)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(message)
  })
})

test("wrong settings exit with 2, and a wrong schema with 1", async () => {
  const { run, start, write } = cliIn(newFolder())
  write("schema.yaml", "domain: {id: d}\nkindz: {}\n")
  expect(await run("schema", "check", "schema.yaml")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^schema.yaml:2:1: /)
  })
  expect(await start(["migrate"], { LOREBASE_CONFIG: "absent.yaml" }).result).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("absent.yaml")
  })
  write("lorebase.yaml", "databse: {}\n")
  expect(await run("migrate")).toMatchObject({ status: 2, stderr: expect.stringContaining("Did you mean database?") })
})

test("help fits a terminal, and says which arguments are optional", async () => {
  const help = await cliIn(newFolder()).ok("--help")
  expect(help).toContain("runs list DOMAIN [SOURCE]")
  expect(Math.max(...help.split("\n").map((line) => line.length))).toBeLessThanOrEqual(120)
})
