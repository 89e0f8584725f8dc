import * as Effect from "effect/Effect"
import type pg from "pg"
import { messageOf } from "../../src/text/phrases.js"

// The thresholds are autovacuum's defaults.
const DUE = `
  SELECT CASE WHEN has_garbage THEN 'VACUUM (ANALYZE) ' ELSE 'ANALYZE ' END || relid::regclass AS statement
  FROM pg_stat_all_tables JOIN pg_class ON oid = relid,
    LATERAL (SELECT n_dead_tup > 50 + 0.2 * greatest(reltuples, 0) AS has_garbage) garbage
  WHERE relkind = 'r' AND (has_garbage OR schemaname = 'lorebase' AND n_mod_since_analyze > 50 + 0.1 * reltuples)`

/** Does the work of autovacuum and the checkpointer, which PGlite lacks. A failure is left for the next time. */
export const upkeep = (pool: pg.Pool): Effect.Effect<void> =>
  Effect.tryPromise(async () => {
    await pool.query("SELECT pg_stat_force_next_flush()")
    const { rows } = await pool.query<{ statement: string }>(DUE)
    for (const { statement } of rows) await pool.query(statement)
    await pool.query("CHECKPOINT")
  }).pipe(
    Effect.catchAll(({ cause }) => Effect.logWarning(`The embedded database was not vacuumed: ${messageOf(cause)}.`))
  )
