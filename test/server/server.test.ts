import { execFileSync } from "node:child_process"
import { expect, test } from "vitest"
import { holding, waitingBackend } from "../support/blocking.js"
import { newCli } from "../support/cli.js"
import { onServer } from "../support/databases.js"
import { withPsql, withServer } from "../support/needs.js"
import { lines, numbered } from "../support/schemas.js"

const loaded = async (content) => {
  const cli = await newCli("server")
  cli.write("items.csv", content)
  await cli.ok("init", "items.csv")
  await cli.ok("sync", "data", "items")
  return cli
}

withPsql("other SQL tools", () => {
  test("read a Domain's typed views", async () => {
    const { dsn } = await loaded(lines("code,count,price,at", "a,1,2.50,2024-03-04T10:00:00Z"))
    const query =
      "SELECT code, price, pg_typeof(count), pg_typeof(price), pg_typeof(at), _origin FROM data.items JOIN (SELECT _origin FROM data.items_history) h ON true"
    expect(execFileSync("psql", [dsn, "-XAtc", query], { encoding: "utf8" })).toBe(
      "a|2.50|bigint|numeric|timestamp with time zone|source_sync\n"
    )
  })
})

withServer("on a server", () => {
  /** The sync stops inside its landing, after it has moved rows, at the point where it writes its last input. */
  const stuckInLanding = async () => {
    const cli = await loaded(numbered(100))
    cli.write(
      "items.csv",
      numbered(95, () => "new")
    )
    const blocker = await holding(cli.dsn, "SELECT FROM lorebase.sources FOR NO KEY UPDATE")
    const sync = cli.start(["sync", "data", "items", "--json"])
    const pid = await waitingBackend(cli.dsn)
    const names = async () =>
      (
        await onServer(
          cli.dsn,
          "SELECT count(*)::int AS all, count(*) FILTER (WHERE name = 'new')::int AS new FROM data.items"
        )
      ).rows
    const finish = async () => {
      await blocker.query("ROLLBACK")
      expect(await names()).toEqual([{ all: 100, new: 0 }])
      expect(await cli.json("sync", "data", "items")).toMatchObject({ changed: 95, removed: 5 })
      expect(await names()).toEqual([{ all: 95, new: 95 }])
    }
    return { ...cli, ...sync, pid, finish }
  }

  test("a second process is turned away, and a kill in the middle of landing lands nothing", async () => {
    const { child, finish, json, result, run } = await stuckInLanding()
    expect(await run("sync", "data", "items")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("under way already")
    })
    child.kill("SIGKILL")
    await result
    await finish()
    expect((await json("runs", "list", "data")).map(({ status }) => status)).toEqual([
      "succeeded",
      "failed",
      "succeeded"
    ])
  })

  test("Ctrl-C in the middle of landing lands nothing", async () => {
    const { child, finish, result } = await stuckInLanding()
    child.kill("SIGINT")
    expect((await result).status).toBe(130)
    await finish()
  })

  test("a connection that is cut in the middle of landing fails the run in a sentence", async () => {
    const { dsn, finish, pid, result } = await stuckInLanding()
    await onServer(dsn, `SELECT pg_terminate_backend(${pid})`)
    const { status, stderr, stdout } = await result
    expect([status, JSON.parse(stdout).status, stderr.trim().split("\n").length]).toEqual([1, "failed", 1])
    await finish()
  })

  test("a schema change gives way to a long query, and a sync does not wait for it", async () => {
    const { dsn, json, read, start, write } = await loaded(numbered(3))
    await holding(dsn, "SELECT * FROM data.items")
    write(
      "data.schema.yaml",
      read("data.schema.yaml").replace("name: {type: string", "extra: {type: date}\n      name: {type: string")
    )
    const applying = start(["schema", "apply", "data.schema.yaml"], { LOREBASE__DATABASE__LOCK_TIMEOUT_S: "1" })
    expect(await applying.result).toMatchObject({ status: 1, stderr: expect.stringContaining("lock_timeout_s") })
    write("items.csv", numbered(4))
    expect(await json("sync", "data", "items")).toMatchObject({ added: 1 })
  })

  test("a failure to connect does not show the password", async () => {
    const { dsn, start } = await newCli("server")
    const wrong = Object.assign(new URL(dsn), { username: "nobody_here", password: "hunter2" }).href
    const { status, stderr, stdout } = await start(["sql", "SELECT 1", "--json"], { LOREBASE__DATABASE__DSN: wrong })
      .result
    expect([status, stderr]).toEqual([1, expect.stringContaining("Cannot connect to the server in database.dsn")])
    expect(stderr + stdout).not.toContain("hunter2")
  })
})
