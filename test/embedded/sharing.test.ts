import { cpSync, statSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { cliIn, newCli } from "../support/cli.js"
import { newDatabase, newFolder } from "../support/databases.js"
import { newReceiver } from "../support/receiver.js"
import { numbered } from "../support/schemas.js"
import { eventually, startWorker, variables, withItems } from "../support/workers.js"

test("commands reach a worker through a folder whose path is too long for a socket, and outlive its kill", async () => {
  const folder = join(newFolder(), "long".repeat(30))
  cpSync((await newDatabase("embedded")).environment.LOREBASE__DATABASE__DIR, folder, { recursive: true })
  const cli = await withItems(cliIn(newFolder(), { LOREBASE__DATABASE__DIR: folder }), numbered(3))
  const first = await startWorker(cli)
  expect(await cli.json("sync", "data", "items")).toMatchObject({ added: 3 })
  expect(statSync(join(folder, "run")).mode & 0o777).toBe(0o700)
  await first.stop("SIGKILL")
  expect(await cli.json("records", "list", "data", "Items")).toHaveLength(3)
  await startWorker(cli)
  expect(await cli.json("records", "list", "data", "Items")).toHaveLength(3)
})

test("a long sync keeps its job past the stale limit, and a command's run of its Source is turned away", async () => {
  const cli = await withItems(await newCli("embedded"), numbered(3))
  cli.write("items.csv", numbered(1_000_000))
  const worker = await startWorker(cli, { "store.jobs.stale_after_seconds": 1, "scribe.scheduler.tick_s": 0.1 })
  const { job } = await cli.json("sync", "data", "items", "--enqueue")
  expect(await cli.run("sync", "data", "items")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("under way already")
  })
  await eventually(() => expect(worker.log.some((line) => line.job === job)).toBe(true))
  expect(worker.log.filter((line) => line.job === job)).toMatchObject([
    { status: "succeeded", attempt: 1, result: { added: 1_000_000 } }
  ])
})

test("a stopping worker waits for a command, and the job of a killed one is reclaimed at the next start", async () => {
  // A run is under way for as long as its download is left unanswered.
  const downloads = []
  const { url } = await newReceiver((response) => downloads.push(response))
  const download = (number) => eventually(() => (expect(downloads).toHaveLength(number), downloads.at(-1)))
  const environment = variables({
    "scribe.sources.allowed_connections": "secret://env/ITEMS",
    "scribe.sources.csv.allowed_hosts": "127.0.0.1",
    "scribe.sources.csv.allowed_schemes": "http",
    "scribe.sources.csv.allow_private_targets": true
  })
  const cli = await withItems(await newCli("embedded", { ...environment, ITEMS: url }), numbered(3))
  cli.write("data.schema.yaml", cli.read("data.schema.yaml").replace(/path: .*/, "connection: secret://env/ITEMS"))
  await cli.ok("schema", "apply", "data.schema.yaml")

  const first = await startWorker(cli)
  const { result } = cli.start(["sync", "data", "items"])
  const response = await download(1)
  const exit = first.stop()
  await eventually(() => expect(first.said("has stopped")).toBe(true))
  response.end(numbered(20_000))
  expect([await exit, await result]).toMatchObject([0, { status: 0, stderr: "" }])

  const second = await startWorker(cli)
  const { job } = await cli.json("sync", "data", "items", "--enqueue")
  await download(2)
  await second.stop("SIGKILL")
  const third = await startWorker(cli, { "store.jobs.stale_after_seconds": 3600 })
  const again = await download(3)
  again.end(numbered(20_000, () => "new"))
  await eventually(() =>
    expect(third.log).toContainEqual(expect.objectContaining({ job, status: "succeeded", attempt: 2 }))
  )
})
