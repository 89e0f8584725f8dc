import { group } from "../commandTree.js"
import { audit } from "./audit.js"
import { branches } from "./branches.js"
import { init } from "./init.js"
import { links } from "./links.js"
import { migrate } from "./migrate.js"
import { proposals } from "./proposals.js"
import { records } from "./records.js"
import { deadLetters, runs } from "./runs.js"
import { schema } from "./schema.js"
import { sql } from "./sql.js"
import { sync } from "./sync.js"
import { users } from "./users.js"

export const scribe = group(
  "lorebase-scribe",
  "Keeps Postgres in step with your files, with a history and an origin for every value.",
  [init, sync, records, links, proposals, branches, runs, deadLetters, schema, users, sql, audit, migrate]
)
