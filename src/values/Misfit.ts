import { quoted } from "../text/phrases.js"

const UNQUOTED = "The value"

/**
 * Why a text is not a value of some type. It is returned, not thrown, because rows are mapped by the million.
 * The reason never repeats the text, so that it can be shown for a sensitive Attribute.
 */
export class Misfit {
  constructor(readonly reason: string) {}

  about(text: string, sensitive = false): string {
    return `${sensitive ? UNQUOTED : quoted(text)} ${this.reason}`
  }
}

export const withKey = (message: string, parts: ReadonlyArray<string>): string =>
  `${message} (key ${parts.map((part) => quoted(part)).join(", ")})`

/** A message from `Misfit.about` or `withKey`, as it would be for sensitive values. */
export const withoutValue = (message: string): string =>
  message.replace(/^"(?:[^"\\]|\\.)*"/, UNQUOTED).replace(/ \(key ".*\)$/s, "")

/** A value in the one spelling that its type has, or why the text is not such a value. */
export type Parsed = string | Misfit
