/** The symmetric signatures of the Standard Webhooks specification. */
import { createHmac, randomBytes } from "node:crypto"
import type { Event } from "./events.js"

const SECRET = /^whsec_([A-Za-z0-9+/]{32,86}={0,2})$/

export const newSigningSecret = (): string => `whsec_${randomBytes(32).toString("base64")}`

export const signingKey = (secret: string): Buffer | undefined => {
  const encoded = SECRET.exec(secret)?.[1]
  return encoded === undefined ? undefined : Buffer.from(encoded, "base64")
}

/** `now` is the time of this attempt. The message's id is the same for all of them. */
export const signedMessage = (
  key: Buffer,
  prefix: string,
  { data, id, timestamp, type }: Event,
  now: number
): { readonly headers: Record<string, string>; readonly body: string } => {
  const [message, sentAt] = [`${prefix}_${id}`, String(Math.floor(now / 1000))]
  const body = JSON.stringify({ type, timestamp, data })
  const signature = createHmac("sha256", key).update(`${message}.${sentAt}.${body}`).digest("base64")
  return {
    body,
    headers: {
      "content-type": "application/json",
      "webhook-id": message,
      "webhook-timestamp": sentAt,
      "webhook-signature": `v1,${signature}`
    }
  }
}
