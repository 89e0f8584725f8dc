import { backoffSeconds } from "../http/retries.js"
import type { SettingValues } from "../settings/definition.js"

/** What a receiver said, or why it said nothing. */
export type Answer = { readonly status: number; readonly retryAfter_s: number | undefined } | { readonly error: string }

export interface Verdict {
  readonly status: "delivered" | "pending" | "failed"
  readonly error: string | null
  /** Until this event's next attempt. */
  readonly delay_s: number
  /** `paused`: the trouble is not this event's, so the others wait too, and keep their attempts and their order. */
  readonly receiver: "open" | "paused" | "gone"
}

const OVERLOADED = [429, 502, 503, 504]
const GONE = 410

const explain = (status: number): string =>
  `The receiver answered ${status}.${status >= 300 && status < 400 ? " Redirects are not followed: add the new address as a webhook." : ""}`

/** `attempts` includes this one. */
export const verdictOn = (answer: Answer, attempts: number, rules: SettingValues["webhooks"]): Verdict => {
  const { retryAfter_s = undefined, status = undefined } = "status" in answer ? answer : {}
  if (status !== undefined && status >= 200 && status < 300) {
    return { status: "delivered", error: null, delay_s: 0, receiver: "open" }
  }
  const isDown = status === undefined || OVERLOADED.includes(status) || retryAfter_s !== undefined
  return {
    status: attempts >= rules.max_attempts || status === GONE ? "failed" : "pending",
    error: "error" in answer ? answer.error : explain(answer.status),
    delay_s: backoffSeconds({ ...rules, backoff_factor: 2 }, attempts, retryAfter_s),
    receiver: status === GONE ? "gone" : isDown ? "paused" : "open"
  }
}
