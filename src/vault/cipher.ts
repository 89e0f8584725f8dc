import { createCipheriv, createDecipheriv, createHmac, hkdfSync } from "node:crypto"

const ALGORITHM = "aes-256-gcm"
const [NONCE_BYTES, TAG_BYTES] = [12, 16]
const PREFIX = "vault:"

export interface Cipher {
  /** `context` says where the text belongs. It is authenticated, so a sealed text opens nowhere else. */
  readonly seal: (context: string, text: string) => string
  /** Undefined for a text that was altered, or sealed under another key or context. */
  readonly open: (context: string, sealed: string) => string | undefined
  /** Stands in for a digest, which would confirm a guess at a short value. */
  readonly mac: (data: Uint8Array | string) => Buffer
}

/**
 * The nonce is an HMAC of the context and the text. So two texts never share one, and equal texts are sealed alike,
 * which lets the store compare, merge and copy values without the key.
 */
export const cipherOf = (secret: Uint8Array | string): Cipher => {
  const keyFor = (use: string) => Buffer.from(hkdfSync("sha256", secret, "lorebase", use, 32))
  const [key, nonceKey, macKey] = [keyFor("encryption"), keyFor("nonce"), keyFor("mac")]
  return {
    seal: (context, text) => {
      const nonce = createHmac("sha256", nonceKey).update(`${context}\0${text}`).digest().subarray(0, NONCE_BYTES)
      const cipher = createCipheriv(ALGORITHM, key, nonce).setAAD(Buffer.from(context))
      return (
        PREFIX + Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString("base64url")
      )
    },
    open: (context, sealed) => {
      const bytes = Buffer.from(sealed.slice(PREFIX.length), "base64url")
      try {
        const decipher = createDecipheriv(ALGORITHM, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES })
        decipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(-TAG_BYTES))
        return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString()
      } catch {
        return undefined
      }
    },
    mac: (data) => createHmac("sha256", macKey).update(data).digest()
  }
}
