import { expect, onTestFinished, test } from "vitest"
import { startPostgres } from "../../scripts/postgres.js"
import { holding, waitingBackend } from "../support/blocking.js"
import { cliIn, newCli } from "../support/cli.js"
import { newFolder, onServer } from "../support/databases.js"
import { withServer } from "../support/needs.js"
import { numbered } from "../support/schemas.js"
import { eventually, startWorker, withItems } from "../support/workers.js"

const QUICK = {
  "store.jobs.stale_after_seconds": 3,
  "store.jobs.retry_delay_seconds": 0.2,
  "scribe.scheduler.tick_s": 0.2,
  "scribe.worker.poll_interval_s": 0.2,
  "scribe.worker.shutdown_grace_s": 0.5
}
const threeWorkers = (cli, settings) => Promise.all([1, 2, 3].map(() => startWorker(cli, { ...QUICK, ...settings })))
const querying = (dsn) => async (statement) => (await onServer(dsn, statement)).rows

withServer("three workers", () => {
  /** One of them is inside the transaction that lands a sync, with its rows already moved. */
  const stuckInLanding = async () => {
    const cli = await withItems(await newCli("server"), numbered(100))
    await cli.ok("sync", "data", "items")
    cli.write(
      "items.csv",
      numbered(95, () => "new")
    )
    const [workers, sql] = [await threeWorkers(cli), querying(cli.dsn)]
    const blocker = await holding(cli.dsn, "SELECT FROM lorebase.sources FOR NO KEY UPDATE")
    const { job: id } = await cli.json("sync", "data", "items", "--enqueue")
    await waitingBackend(cli.dsn)
    const [{ pid }] = await sql(
      `SELECT pid FROM lorebase.workers w JOIN lorebase.jobs j ON j.worker = w.id WHERE j.id = ${id}`
    )
    const job = async () => (await sql(`SELECT status, attempts, claims FROM lorebase.jobs WHERE id = ${id}`))[0]
    const landsOnce = async (attempts, states) => {
      await eventually(async () => expect(await job()).toMatchObject({ status: "succeeded", attempts }))
      expect(await sql("SELECT name, count(*)::int FROM data.items GROUP BY name")).toEqual([
        { name: "new", count: 95 }
      ])
      expect(await sql("SELECT count(*)::int FROM data.items_history")).toEqual([{ count: 195 }])
      expect((await cli.json("runs", "list", "data")).map(({ status }) => status)).toEqual(states)
      expect(await cli.json("audit", "verify")).toMatchObject({ ok: true })
    }
    const unblock = () => blocker.query("ROLLBACK")
    return { ...cli, id, sql, job, landsOnce, unblock, busy: workers.find((worker) => worker.pid === pid) }
  }

  test("a job whose worker is killed is run by another", async () => {
    const { busy, landsOnce, unblock } = await stuckInLanding()
    await busy.stop("SIGKILL")
    await unblock()
    await landsOnce(2, ["succeeded", "failed", "succeeded"])
  })

  test("a worker that is frozen past the stale limit loses its locks, commits nothing when it wakes, and works on", async () => {
    const { busy, id, landsOnce, sql, unblock } = await stuckInLanding()
    busy.signal("SIGSTOP")
    await unblock()
    await landsOnce(2, ["succeeded", "failed", "succeeded"])
    busy.signal("SIGCONT")
    await eventually(() => expect(busy.log).toContainEqual(expect.objectContaining({ job: id, status: "lost" })))
    await eventually(async () => expect(await sql("SELECT FROM lorebase.workers")).toHaveLength(3))
    await landsOnce(2, ["succeeded", "failed", "succeeded"])
  })

  test("a job that outlasts the stale limit stays with its worker, and SIGTERM hands it on at no cost", async () => {
    const { busy, id, job, landsOnce, sql, unblock } = await stuckInLanding()
    await eventually(async () =>
      expect(
        await sql(`SELECT FROM lorebase.jobs WHERE id = ${id} AND heartbeat_at > started_at + interval '4 s'`)
      ).toHaveLength(1)
    )
    expect(await job()).toEqual({ status: "running", attempts: 1, claims: 1 })
    expect(await busy.stop()).toBe(0)
    await unblock()
    await landsOnce(1, ["succeeded", "cancelled", "succeeded"])
  })

  test("runs cancel stops a worker's run in the middle of landing, and its job is not retried", async () => {
    const { job, json, run, sql } = await stuckInLanding()
    expect(await json("runs", "cancel", "data", "2")).toMatchObject({ status: "cancelled" })
    await eventually(async () => expect(await job()).toMatchObject({ status: "cancelled", attempts: 1 }))
    expect(await sql("SELECT count(*)::int FROM data.items WHERE name <> 'new'")).toEqual([{ count: 100 }])
    expect(await run("runs", "cancel", "data", "1")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("runs revert")
    })
  })

  test("lose no job and double no firing while leaders are killed, frozen and stopped, and Postgres crashes", async () => {
    const server = await startPostgres()
    onTestFinished(server.stop)
    const cli = await withItems(cliIn(newFolder(), { LOREBASE__DATABASE__DSN: server.dsn }), numbered(10), {
      schedule: "* * * * * *"
    })
    const sql = querying(server.dsn)
    // The queue would hide a doubled firing, by reusing the job.
    await sql(`
      CREATE TABLE firings (due timestamptz);
      ALTER FUNCTION lorebase.enqueue_job RENAME TO real_enqueue;
      CREATE FUNCTION lorebase.enqueue_job(text, text, jsonb, timestamptz, text, text) RETURNS bigint LANGUAGE sql
      AS $$ INSERT INTO firings SELECT $4 WHERE $1 = 'source_sync'; SELECT lorebase.real_enqueue($1, $2, $3, $4, $5, $6) $$`)
    const settings = { "store.jobs.max_attempts": 10 }
    const workers = await threeWorkers(cli, settings)
    const count = async (from) => (await sql(`SELECT count(*)::int FROM ${from}`))[0].count
    const leader = () =>
      eventually(async () => {
        const [{ pid }] = await sql(`
          SELECT w.pid FROM pg_locks l JOIN pg_stat_activity a USING (pid) JOIN lorebase.workers w ON application_name LIKE '% ' || w.id
          WHERE locktype = 'advisory' AND (classid::bigint << 32 | objid::bigint) = hashtextextended('lorebase scribe.scheduler', 0)`)
        return workers.find((worker) => worker.pid === pid)
      })
    const firesAgain = async () => {
      const before = await count("firings")
      await eventually(async () => expect(await count("firings")).toBeGreaterThan(before + 1))
    }
    const blows = [
      async (worker) => (await worker.stop("SIGKILL"), workers.push(await startWorker(cli, { ...QUICK, ...settings }))),
      async (worker) => (worker.signal("SIGSTOP"), await firesAgain(), worker.signal("SIGCONT")),
      () => (server.crash(), server.start()),
      async (worker) => expect(await worker.stop()).toBe(0)
    ]
    for (const blow of blows) {
      const victim = await leader()
      await sql("INSERT INTO lorebase.jobs (type, domain) SELECT 'gc', 'data' FROM generate_series(1, 100)")
      await blow(victim)
      await firesAgain()
    }
    cli.write("items.csv", numbered(12))
    await eventually(async () => expect(await count("data.items")).toBe(12))
    await eventually(async () =>
      expect(await count("lorebase.jobs WHERE type = 'gc' AND schedule IS NULL AND status = 'succeeded'")).toBe(400)
    )
    expect(await sql("SELECT due FROM firings GROUP BY due HAVING count(*) > 1")).toEqual([])
    expect(await count("data.items_history")).toBe(12)
    expect(await cli.json("audit", "verify")).toMatchObject({ ok: true })
  })
})

withServer("another program's open transaction", () => {
  test("holds up only the schedule whose job it has queued", async () => {
    const cli = await withItems(await newCli("server"), numbered(3), { schedule: "* * * * * *" })
    await holding(cli.dsn, "SELECT lorebase.enqueue_job('audit_verify')")
    const worker = await startWorker(cli, QUICK)
    await eventually(() => expect(worker.log.filter(({ type }) => type === "source_sync").length).toBeGreaterThan(1))
    expect(worker.said("left for the next tick")).toBe(true)
  })
})

withServer("a role that does not own the tables", () => {
  test("leaves indexes to a job, which builds them as database.maintenance_dsn", async () => {
    const cli = await withItems(await newCli("server"), numbered(3))
    const [sql, role] = [querying(cli.dsn), new URL(cli.dsn).pathname.slice(1)]
    await sql(`CREATE ROLE ${role} LOGIN; GRANT USAGE ON SCHEMA lorebase TO ${role};
      GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA lorebase TO ${role}`)
    onTestFinished(() => sql(`DROP OWNED BY ${role}; DROP ROLE ${role}`))
    const environment = { LOREBASE__DATABASE__DSN: Object.assign(new URL(cli.dsn), { username: role }).href }
    const limited = cliIn(cli.folder, environment)
    expect(await limited.json("sync", "data", "items")).toMatchObject({ added: 3 })
    await limited.run("once")
    const failed = await limited.json("jobs", "list", "--status", "failed")
    expect(failed.map(({ result }) => result.error)).toEqual([expect.stringContaining("database.maintenance_dsn")])
    for (const { id } of failed) await limited.json("jobs", "retry", String(id))
    const { stderr } = await limited.start(["once"], {
      LOREBASE__DATABASE__MAINTENANCE_DSN: process.env.SCRIBE_TEST_DSN
    }).result
    expect(stderr).toContain("names another database")
    await limited.json("jobs", "retry", String(failed[0].id))
    await startWorker(limited, { ...QUICK, "database.maintenance_dsn": cli.dsn })
    await eventually(async () =>
      expect(
        await sql("SELECT FROM pg_index WHERE indrelid = 'lorebase.live_1_1'::regclass AND indisvalid")
      ).toHaveLength(3)
    )
  })
})
