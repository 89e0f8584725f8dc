import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Redacted } from "effect/Redacted"
import type { NotFound } from "../src/schema/lookup.js"
import type { EventType } from "../src/webhooks/events.js"
import type { HttpError } from "./Http.js"
import type { SecretUnavailable } from "./Secrets.js"

export class WebhookRefused extends Data.TaggedError("WebhookRefused")<{ readonly message: string }> {}

export interface NewWebhook {
  readonly url: string
  /** By default all Domains, and all events. */
  readonly domain?: string | undefined
  readonly events: ReadonlyArray<EventType>
  /** A reference to the signing secret. Without one, a secret is made and stored. */
  readonly secret?: string | undefined
  readonly actor: string
}

export interface Webhook {
  readonly id: number
  /** Without the parts that may be a credential. */
  readonly url: string
  readonly domain: string | null
  readonly events: ReadonlyArray<EventType>
  /** `gone` means that the receiver answered 410. */
  readonly state: "active" | "paused" | "gone"
  readonly pending: number
  readonly failed: number
  readonly last_delivered_at: string | null
  readonly last_error: string | null
}

export interface DeliveryCounts {
  readonly delivered: number
  readonly retrying: number
  readonly failed: number
}

/** Sends the outbox's events to their receivers, signed, at least once. */
export class Webhooks extends Context.Tag("Webhooks")<
  Webhooks,
  {
    /** A secret that was made is given here, and never again. */
    readonly add: (
      webhook: NewWebhook
    ) => Effect.Effect<
      { readonly webhook: Webhook; readonly secret: Redacted | undefined },
      WebhookRefused | HttpError | SecretUnavailable | NotFound | SqlError
    >
    readonly list: Effect.Effect<ReadonlyArray<Webhook>, SqlError>
    /** What it had not been sent yet is dropped. */
    readonly remove: (id: number, actor: string) => Effect.Effect<void, NotFound | SqlError>
    /** Makes it active, and all of its waiting and failed events due. Gives how many those are. */
    readonly retry: (id: number) => Effect.Effect<number, NotFound | SqlError>
    /** Sends what is due, to all receivers side by side. It does nothing while another call is under way. */
    readonly deliver: Effect.Effect<DeliveryCounts & { readonly hasMore: boolean }, SqlError>
  }
>() {}
