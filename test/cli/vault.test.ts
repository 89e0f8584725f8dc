import { statSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { newCli } from "../support/cli.js"
import { itemSchema, lines } from "../support/schemas.js"

const ATTRIBUTES = {
  code: "string",
  name: "string",
  iban: { type: "string", vault: true },
  pin: { type: "integer", vault: true },
  label: { type: "string", derivation: "name.upperAscii()", mapping: null }
}
const file = (...rows) => lines("code,name,iban,pin", ...rows)

test("vault values are masked unless revealed, and only the embedded database makes its own key", async () => {
  const cli = await newCli(undefined, { LOREBASE__SCRIBE__SOURCES__CSV__ALLOWED_ROOTS: "." })
  cli.write("schema.yaml", itemSchema("d", ATTRIBUTES))
  cli.write("items.csv", file("a,Ann,hush-1,1234", "b,Bob,hush-2,"))
  await cli.ok("schema", "apply", "schema.yaml")
  if (cli.dsn !== undefined) {
    expect(await cli.run("sync", "d", "feed")).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Set secrets.key/)
    })
    cli.write("lorebase.yaml", "secrets: {key: secret://file/old.key}")
    cli.write("old.key", "o".repeat(32))
  }
  await cli.ok("sync", "d", "feed")
  if (cli.dsn === undefined) {
    expect(statSync(join(cli.environment.LOREBASE__DATABASE__DIR, "secrets.key")).mode & 0o777).toBe(0o600)
  }

  const exported = await cli.ok("records", "list", "d", "Item", "--for-edit")
  expect(exported).toContain("a,Ann,********,********,ANN,")
  cli.write("edits.csv", exported.replace("Ann", "Anne").replace("Bob,********", "Bob,hush-3"))
  expect(await cli.json("records", "import", "d", "Item", "edits.csv")).toMatchObject({ changed: 2 })
  expect(await cli.json("records", "list", "d", "Item", "--reveal")).toEqual([
    { code: "a", name: "Anne", iban: "hush-1", pin: 1234, label: "ANNE" },
    { code: "b", name: "Bob", iban: "hush-3", pin: null, label: "BOB" }
  ])

  cli.write("items.csv", file("a,Ann,hush-1,1234", "b,Bob,hush-4,"))
  const { proposal } = await cli.json("sync", "d", "feed")
  for (const words of [
    ["records", "get", "d", "Item", "b"],
    ["records", "history", "d", "Item", "b", "--json"],
    ["records", "blame", "d", "Item", "b"],
    ["proposals", "show", "d", String(proposal)],
    ["branches", "diff", "d", "source/feed", "--json"]
  ]) {
    const masked = await cli.ok(...words)
    expect(masked).toContain("********")
    expect(masked).not.toMatch(/hush|vault:/)
  }
  expect((await cli.json("proposals", "show", "d", String(proposal), "--reveal")).conflicts).toMatchObject([
    { base: "hush-2", ours: "hush-3", theirs: "hush-4" }
  ])

  const NEW_KEY = "n".repeat(32)
  cli.write("new.key", NEW_KEY)
  await cli.ok("vault", "rotate", "--new-key", "secret://file/new.key")
  const words = ["records", "get", "d", "Item", "a", "--reveal"]
  expect(await cli.run(...words)).toMatchObject({ status: 1, stderr: expect.stringMatching(/is not the key/) })
  const { stdout } = await cli.start(words, { LOREBASE__SECRETS__KEY: "secret://file/new.key" }).result
  expect(stdout).toContain("hush-1")
})
