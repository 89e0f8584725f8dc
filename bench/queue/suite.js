import { buildSync } from "esbuild"
import assert from "node:assert/strict"
import { readFileSync, writeFileSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { BUNDLING } from "../../scripts/bundling.js"
import { psql, timed } from "../processes.js"

const JOBS = 50_000
const here = (name) => fileURLToPath(new URL(name, import.meta.url))

/** Empty jobs through Scribe's worker and through graphile-worker. Each writes its usual log, to a file. */
export const queueSuite = ({ dsn, inFolder, ours, settled, startAfresh }, finishedJobs) => {
  buildSync({
    ...BUNDLING,
    entryPoints: [here("scribe.js")],
    outdir: inFolder("queue"),
    outExtension: { ".js": ".mjs" }
  })
  writeFileSync(inFolder("one.csv"), "code,name\na,b\n")
  const sql = (...statements) =>
    psql(
      dsn,
      statements.flatMap((statement) => ["-c", statement])
    ).stdout
  const runOf = (program) => (slots, mode) =>
    settled(() =>
      timed(process.execPath, ["--require", here("../peak-memory.cjs"), program, dsn, String(slots), mode], {
        output: inFolder("out.log"),
        errors: inFolder("errors.log")
      })
    )
  const [graphile, scribe] = [runOf(here("graphile.js")), runOf(inFolder("queue/scribe.mjs"))]

  const theirDrain = (slots, mode) => {
    sql(
      `SELECT count(*) FROM graphile_worker.add_jobs(ARRAY(
         SELECT ROW('empty', '{}', NULL, NULL, NULL, NULL, NULL, NULL)::graphile_worker.job_spec FROM generate_series(1, ${JOBS})
       ))`,
      "VACUUM ANALYZE graphile_worker._private_jobs"
    )
    const result = graphile(slots, mode)
    assert.equal(sql("SELECT count(*) FROM graphile_worker.jobs", "VACUUM graphile_worker._private_jobs"), "0")
    return result
  }
  const ourDrain = (slots) => {
    sql(
      `INSERT INTO lorebase.jobs (type) SELECT 'empty' FROM generate_series(1, ${JOBS})`,
      "VACUUM ANALYZE lorebase.jobs"
    )
    const result = scribe(slots, "drain")
    assert.equal(
      sql(
        "WITH run AS (DELETE FROM lorebase.jobs WHERE type = 'empty' RETURNING *) SELECT count(*) FROM run WHERE status = 'succeeded' AND attempts = 1",
        "VACUUM lorebase.jobs"
      ),
      String(JOBS)
    )
    return result
  }
  /** A thousand jobs take as many seconds as one takes milliseconds. */
  const latency = (run) => {
    const { mebibytes } = run(8, "latency")
    const { median, p99 } = JSON.parse(/^{"median".*/m.exec(readFileSync(inFolder("errors.log"), "utf8"))[0])
    sql("DELETE FROM lorebase.jobs WHERE type = 'empty'")
    return { median: { seconds: median, mebibytes }, p99: { seconds: p99, mebibytes } }
  }

  const measure = () => {
    startAfresh("one.csv", "code")
    graphile(1, "drain")
    const [few, many] = [ourDrain(8), ourDrain(24)]
    const [theirWait, ourWait] = [latency(graphile), latency(scribe)]
    const beside = {
      "50,000 jobs, 8 slots (to graphile-worker)": [theirDrain(8, "drain"), few],
      "50,000 jobs, 24 slots (to graphile-worker)": [theirDrain(24, "drain"), many],
      "the same (to its prefetching 500)": [theirDrain(24, "prefetch"), many],
      "queued to started, median ms (to graphile-worker)": [theirWait.median, ourWait.median],
      "the same, 99th percentile": [theirWait.p99, ourWait.p99]
    }
    sql(
      `INSERT INTO lorebase.jobs (type, status, attempts, result, finished_at)
       SELECT 'gc', 'succeeded', 1, '{}', now() FROM generate_series(1, ${finishedJobs})`
    )
    return {
      ...beside,
      "8 slots, beside the finished jobs (to none)": [few, ourDrain(8)],
      "24 slots, beside the finished jobs (to none)": [many, ourDrain(24)],
      "median ms, beside the finished jobs (to none)": [ourWait.median, latency(scribe).median],
      "status, beside the finished jobs (to empty Node)": [timed(process.execPath, ["-e", ""]), ours(["status"])]
    }
  }
  return { title: "that many finished jobs in the table for the last rows", measure }
}
