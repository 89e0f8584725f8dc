import { SqlClient } from "@effect/sql/SqlClient"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Audit } from "../../services/Audit.js"
import { Catalog } from "../../services/Catalog.js"
import { Database } from "../../services/Database.js"
import { Http } from "../../services/Http.js"
import { serviceFrom } from "../../services/operations.js"
import { Outbox } from "../../services/Outbox.js"
import { Secrets } from "../../services/Secrets.js"
import { Settings } from "../../services/Settings.js"
import { Webhooks } from "../../services/Webhooks.js"
import { deliver } from "./delivering.js"
import { add, list, remove, retry } from "./subscriptions.js"

const NEEDS = [SqlClient, Audit, Catalog, Database, Http, Outbox, Secrets, Settings] as const

export const WebhooksLive: Layer.Layer<Webhooks, never, Context.Tag.Identifier<(typeof NEEDS)[number]>> = Layer.effect(
  Webhooks,
  Effect.map(serviceFrom(NEEDS, { add, list, remove, retry, deliver }), (operations) => ({
    ...operations,
    list: operations.list(),
    deliver: operations.deliver()
  }))
)
