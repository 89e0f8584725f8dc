import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { newCli } from "../support/cli.js"
import { answering, newReceiver } from "../support/receiver.js"
import { numbered } from "../support/schemas.js"
import { eventually, startWorker, variables, withItems } from "../support/workers.js"

const statusOf = async ({ run }) => {
  const { status, stdout } = await run("status", "--json")
  return { exit: status, ...JSON.parse(stdout).domains[0].sources[0] }
}

test("a worker syncs on schedule while commands work beside it, and stops cleanly", async () => {
  const cli = await withItems(await newCli(), numbered(3), { schedule: "* * * * * *" })
  const { folder, json, ok, run, write } = cli
  const worker = await startWorker(cli, {
    "scribe.worker.liveness_file": "live.json",
    "scribe.worker.poll_interval_s": 600
  })
  const count = async () => (await json("records", "list", "data", "Items")).length
  await eventually(async () => expect(await count()).toBe(3))
  await ok("records", "set", "data", "Items", "mine", "name=kept")
  write("items.csv", numbered(5))
  await eventually(async () => expect(await count()).toBe(6))
  const { job } = await json("gc", "data", "--enqueue", "--as", "operator")
  await eventually(() => expect(worker.log).toContainEqual(expect.objectContaining({ job, status: "succeeded" })))
  expect(await json("status")).toMatchObject({ ok: true, workers: [{ pid: worker.pid, slots: 2 }] })
  expect(await ok("liveness", "live.json", "--min-slots", "2", "--max-store-age", "60")).toBe("")
  expect(await run("liveness", "live.json", "--min-slots", "3")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("2 of")
  })

  expect([await worker.stop(), existsSync(join(folder, "live.json"))]).toEqual([0, false])
  expect(worker.log.find(({ type }) => type === "source_sync")).toMatchObject({
    level: "info",
    job: expect.any(Number),
    domain: "data",
    status: "succeeded",
    duration_ms: expect.any(Number)
  })
  expect(await json("status")).toMatchObject({ workers: [], jobs: { running: 0 } })
  expect((await json("runs", "list", "data")).at(-1)).toMatchObject({ trigger: "schedule", added: 3 })
})

test("once runs what is due, up to its limit, and a failed job can be retried", async () => {
  const cli = await withItems(await newCli(undefined, variables({ "scribe.scheduler.enabled": false })), numbered(3))
  const { json, run, write } = cli
  const once = async (...words) => JSON.parse((await run("once", "--json", ...words)).stdout)
  write("items.csv", "other\n1\n")
  const { job } = await json("sync", "data", "items", "--enqueue", "--as", "operator")
  await json("gc", "data", "--enqueue")
  expect(await once("--limit", "1")).toEqual({ jobs: 1, succeeded: 0, failed: 1, retried: 0 })
  expect(await json("jobs", "list", "--status", "failed")).toMatchObject([
    { id: job, result: { error: expect.stringContaining("code") } }
  ])
  expect(await statusOf(cli)).toMatchObject({ exit: 1, health: "failed" })
  write("items.csv", numbered(3))
  await json("jobs", "retry", String(job))
  expect(await once()).toMatchObject({ jobs: 2, succeeded: 2 })
  expect(await statusOf(cli)).toMatchObject({ exit: 0, health: "ok" })
  expect(await json("audit", "list", "data", "--action", "source.sync", "--limit", "1")).toMatchObject([
    { actor: "svc_scribe", details: { requested_by: "operator", status: "succeeded" } }
  ])
})

test("status fails for a held Source, whose runs do not count as up to date, and tells of removals that wait", async () => {
  const cli = await withItems(await newCli(), numbered(30), { expect_every: "P1D" })
  const { json, ok, write } = cli
  expect(await statusOf(cli)).toMatchObject({ exit: 0, health: "new", up_to_date_at: null })
  await ok("sync", "data", "items")
  const { up_to_date_at } = await statusOf(cli)
  write("items.csv", numbered(5))
  const { proposal } = await json("sync", "data", "items")
  expect(await statusOf(cli)).toMatchObject({ exit: 1, health: "held", proposal, up_to_date_at })
  await ok("proposals", "merge", "data", String(proposal))
  expect((await statusOf(cli)).up_to_date_at > up_to_date_at).toBe(true)
  write("items.csv", `${numbered(3)},no key\n`)
  await ok("sync", "data", "items")
  expect(await ok("status", "data")).toMatch(/1 row is set aside[^]*2 removals wait/)
})

test("spans and metrics reach an OTLP receiver under their names", async () => {
  const { requests, url } = await newReceiver()
  const cli = await withItems(await newCli(undefined, { TOKEN: "hunter2" }), numbered(30))
  await cli.ok("sync", "data", "items")
  cli.write("items.csv", numbered(5))
  await cli.json("sync", "data", "items", "--enqueue")
  const worker = await startWorker(cli, {
    "telemetry.otlp_endpoint": url,
    "telemetry.export_interval_s": 0.2,
    "telemetry.otlp_headers.authorization": "secret://env/TOKEN"
  })
  const bodies = (path) => requests.filter(({ url }) => url === path).map(({ body }) => JSON.parse(body))
  const valueOf = (name, labels) => {
    const metric = bodies("/v1/metrics")
      .at(-1)
      .resourceMetrics[0].scopeMetrics[0].metrics.find((one) => one.name === name)
    const point = (metric.sum ?? metric.gauge ?? metric.histogram).dataPoints.find(({ attributes }) =>
      Object.entries(labels).every(([name, text]) =>
        attributes.some(({ key, value }) => key === name && value.stringValue === text)
      )
    )
    return point.asDouble ?? point.count
  }
  await eventually(() => expect(valueOf("lorebase.scribe.proposals.oldest_age", { domain: "data" })).toBeGreaterThan(0))
  await eventually(() => expect(valueOf("lorebase.audit.verifications", { domain: "data", outcome: "intact" })).toBe(1))
  await worker.stop()

  expect(valueOf("lorebase.scribe.jobs", { type: "source_sync", status: "succeeded" })).toBe(1)
  expect(valueOf("lorebase.scribe.job.duration", { type: "source_sync" })).toBe(1)
  expect(valueOf("lorebase.scribe.worker.slots", { state: "live" })).toBe(2)
  expect(valueOf("lorebase.scribe.scheduled", { type: "audit_verify" })).toBe(1)
  expect(valueOf("lorebase.scribe.source.rows", { source: "items", outcome: "read" })).toBe(5)
  expect(valueOf("lorebase.scribe.source.changes", { source: "items", change: "removed" })).toBe(25)
  // The held run did not bring main up to date.
  expect(valueOf("lorebase.scribe.source.lag", { source: "items" })).toBeGreaterThan(
    valueOf("lorebase.scribe.proposals.oldest_age", { domain: "data" })
  )

  const spans = bodies("/v1/traces").flatMap(({ resourceSpans }) => resourceSpans[0].scopeSpans[0].spans)
  const named = (name) => spans.find((span) => span.name === name)
  expect(named("scribe.source_sync").parentSpanId).toBe(named("scribe.job source_sync").spanId)
  expect(named("scribe.scheduler.tick")).toBeDefined()
  const ids = new Set([undefined, ...spans.map(({ spanId }) => spanId)])
  expect(spans.filter(({ name, parentSpanId }) => name.startsWith("sql.") || !ids.has(parentSpanId))).toEqual([])
  expect(requests[0].headers.authorization).toBe("hunter2")
  expect(requests.map(({ body }) => body).join() + JSON.stringify(worker.log)).not.toContain("hunter2")
})

test("a telemetry receiver that refuses is reported", async () => {
  const { url } = await newReceiver(answering(401))
  const worker = await startWorker(await newCli(), {
    "telemetry.otlp_endpoint": url,
    "telemetry.export_interval_s": 0.1
  })
  await eventually(() => expect(worker.said("otlp_endpoint answered 401")).toBe(true))
})
