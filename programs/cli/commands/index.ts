import { group } from "../commandTree.js"
import { audit } from "./audit.js"
import { init } from "./init.js"
import { migrate } from "./migrate.js"
import { records } from "./records.js"
import { deadLetters, runs } from "./runs.js"
import { schema } from "./schema.js"
import { sql } from "./sql.js"
import { sync } from "./sync.js"

export const scribe = group(
  "lorebase-scribe",
  "Keeps Postgres in step with your files, with a history and an origin for every value.",
  [init, sync, records, runs, deadLetters, schema, sql, audit, migrate]
)
