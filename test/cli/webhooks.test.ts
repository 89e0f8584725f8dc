import { Webhook } from "standardwebhooks"
import { expect, test } from "vitest"
import { newCli } from "../support/cli.js"
import { answering, newReceiver } from "../support/receiver.js"
import { numbered } from "../support/schemas.js"
import { eventually, startWorker, variables, withItems } from "../support/workers.js"

const LOOPBACK = {
  "webhooks.allowed_schemes": "http",
  "webhooks.allow_private_targets": true,
  "scribe.scheduler.webhook_interval_s": 0.2
}
const project = async (settings, source, environment) =>
  withItems(
    await newCli(undefined, { ...variables({ ...LOOPBACK, ...settings }), ...environment }),
    numbered(30),
    source
  )
const typesAt = ({ requests }) => requests.map(({ body }) => JSON.parse(body).type)

test("each event arrives signed and in order, whatever another receiver does, with a single slot", async () => {
  const own = `whsec_${btoa("x".repeat(24))}`
  const cli = await project(
    { "scribe.worker.concurrency": 1, "webhooks.timeout_s": 600, "webhooks.pass_s": 0.5 },
    {},
    { OWN: own }
  )
  const [hanging, all, failures] = [await newReceiver(() => undefined), await newReceiver(), await newReceiver()]
  const worker = await startWorker(cli)
  await cli.json("webhooks", "add", hanging.url)
  const { secret } = await cli.json("webhooks", "add", `${all.url}/in?token=hunter2`)
  await cli.json(
    "webhooks",
    "add",
    failures.url,
    "--event",
    "run.failed",
    "--domain",
    "data",
    "--secret",
    "secret://env/OWN"
  )
  await cli.ok("sync", "data", "items")
  await eventually(() => expect(hanging.requests).toHaveLength(1))
  for (const content of [numbered(2), ""]) {
    cli.write("items.csv", content)
    await cli.run("sync", "data", "items")
  }
  await eventually(() =>
    expect(typesAt(all)).toEqual([
      "proposal.opened",
      "revision.landed",
      "proposal.merged",
      "proposal.opened",
      "proposal.blocked",
      "run.failed"
    ])
  )
  const events = all.requests.map(({ body, headers }) => new Webhook(secret).verify(body, headers))
  expect(events[1]).toMatchObject({
    timestamp: expect.stringMatching(/Z$/),
    data: { domain: "data", revision: 2, added: 30 }
  })
  expect(new Set(all.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(6)
  await eventually(() => expect(typesAt(failures)).toEqual(["run.failed"]))
  const [{ body, headers }] = failures.requests
  expect(new Webhook(own).verify(body, headers).data).toMatchObject({ source: "items" })
  expect(() => new Webhook(secret).verify(body, headers)).toThrow()

  const shown =
    (await cli.ok("webhooks", "list")) + (await cli.ok("audit", "list", "data")) + JSON.stringify(worker.log)
  for (const hidden of ["hunter2", secret, own]) expect(shown).not.toContain(hidden)
  expect(await cli.run("webhooks", "remove", "1")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("6 unsent events")
  })
  await cli.ok("webhooks", "remove", "1", "--yes")
  expect((await cli.json("webhooks", "list")).map(({ id }) => id)).toEqual([2, 3])
})

test("a failed delivery is retried under one id, kept from gc, given up, and can be sent again", async () => {
  const cli = await project({
    "webhooks.max_attempts": 2,
    "webhooks.backoff_base_s": 0,
    "store.gc.keep_events_days": 0
  })
  const [failing, busy, gone] = await Promise.all(
    [answering(500), answering(429, { "retry-after": "600" }), answering(410)].map((answer) => newReceiver(answer))
  )
  await startWorker(cli)
  await cli.json("webhooks", "add", failing.url, "--event", "revision.landed")
  for (const { url } of [busy, gone]) await cli.json("webhooks", "add", url)
  await cli.ok("sync", "data", "items")
  await eventually(async () =>
    expect(await cli.json("webhooks", "list")).toMatchObject([
      { state: "active", pending: 0, failed: 1, last_error: "The receiver answered 500." },
      { state: "paused", pending: 3, failed: 0 },
      { state: "gone", pending: 0, failed: 3 }
    ])
  )
  expect([failing, busy, gone].map(({ requests }) => requests.length)).toEqual([2, 1, 1])
  await cli.ok("gc", "data")
  failing.answer = busy.answer = answering(204)
  for (const id of ["1", "2"]) await cli.json("webhooks", "retry", id)
  await eventually(() => expect([failing.requests.length, busy.requests.length]).toEqual([3, 4]))
  expect(new Set(failing.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(1)
})

test("a Source is announced once for each time that it falls behind", async () => {
  const cli = await project({ "scribe.scheduler.tick_s": 0.1 }, { expect_every: "PT1S" })
  const receiver = await newReceiver()
  await cli.json("webhooks", "add", receiver.url, "--event", "source.overdue")
  await startWorker(cli)
  await eventually(() => expect(receiver.requests).toHaveLength(1))
  expect(await cli.run("status")).toMatchObject({ status: 1, stderr: "Needs attention: items (overdue).\n" })
  await cli.ok("sync", "data", "items")
  const announced = () => receiver.requests.map(({ body }) => JSON.parse(body).data.up_to_date_at)
  await eventually(() => expect(announced()).toEqual([null, expect.any(String)]))
})

test("by default a receiver needs https and a public address, when it is added and at each delivery", async () => {
  const cli = await project()
  const { port, requests, url } = await newReceiver()
  const strictly = (more, ...words) =>
    cli.start(words, variables({ "webhooks.allow_private_targets": "", ...more })).result
  const noSchemes = { "webhooks.allowed_schemes": "" }
  expect((await strictly(noSchemes, "webhooks", "add", url)).stderr).toContain("webhooks.allowed_schemes")
  expect((await strictly(noSchemes, "webhooks", "add", `https://127.0.0.1:${port}`)).stderr).toContain(
    "webhooks.allow_private_targets"
  )
  await cli.json("webhooks", "add", url)
  await cli.ok("sync", "data", "items")
  await strictly({}, "once")
  expect([requests, await cli.json("webhooks", "list")]).toMatchObject([
    [],
    [{ pending: 3, last_error: expect.stringContaining("not a public") }]
  ])
})

test("once sends the events of the jobs that it ran", async () => {
  const cli = await project({ "scribe.scheduler.webhook_interval_s": 0 })
  const receiver = await newReceiver()
  await cli.json("webhooks", "add", receiver.url)
  cli.write("items.csv", "")
  await cli.json("sync", "data", "items", "--enqueue")
  await cli.run("once")
  expect(typesAt(receiver)).toEqual(["run.failed"])
})
