import assert from "node:assert/strict"
import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { psql } from "./processes.js"

const [FEW_ROWS, CHANGED] = [1000, 100]

/** A hundred changed rows of a Postgres table, into a large Kind and into a small one. */
export const incrementalSuite = ({ dsn, inFolder, ours, settled, startAfresh }, rows) => {
  writeFileSync(inFolder("one.csv"), "code,name\na,b\n")
  writeFileSync(inFolder("upstream.dsn"), dsn)
  const sql = (statement) => psql(dsn, ["-c", statement]).stdout
  const sync = (...words) => {
    const result = settled(() => ours(["sync", "orders", "orders", "--json", ...words]))
    return { ...result, ...JSON.parse(result.stdout) }
  }

  const pass = (size) => {
    startAfresh("one.csv", "code")
    sql(`
      CREATE TABLE public.orders AS
      SELECT n AS id, md5(n::text) AS note, (n % 9973 / 100.0)::numeric(12, 2) AS total, now() - n * interval '10 minutes' AS updated_at
      FROM generate_series(1, ${size}) n;
      ALTER TABLE public.orders ADD PRIMARY KEY (id);
      CREATE INDEX ON public.orders (updated_at);
      ANALYZE public.orders`)
    ours(["init", "--connection", "secret://file/upstream.dsn", "--table", "public.orders", "--domain", "orders"])
    const schema = inFolder("orders.schema.yaml")
    const keys = "$&\n    sync_mode: incremental\n    watermark_column: updated_at"
    writeFileSync(schema, readFileSync(schema, "utf8").replace("type: postgres_table", keys))
    ours(["schema", "apply", schema])
    const first = sync()
    sql(`UPDATE public.orders SET total = total + 1, updated_at = now() WHERE id % ${size / CHANGED} = 0`)
    const increment = sync()
    assert.deepEqual([first.added, increment.mode, increment.changed], [size, "incremental", CHANGED])
    const full = sync("--full")
    assert.deepEqual([full.rows_read, full.merge, full.missing], [size, "none", 0])
    rmSync(schema)
    return { first, increment, full }
  }

  const measure = () => {
    const [few, many] = [pass(FEW_ROWS), pass(rows)]
    return {
      "100 changed rows (to 1,000 Records)": [few.increment, many.increment],
      "--full with nothing new (to the first load)": [many.first, many.full]
    }
  }
  return { title: "a Postgres table with an index on its watermark", measure }
}
