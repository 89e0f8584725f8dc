import * as Schema from "effect/Schema"
import { isSecretReference } from "../settings/secretReference.js"
import { oneOf, Text, wholeNumber, withDefault } from "../yaml/scalars.js"

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/
const FRAMING =
  /^(?:host|content-length|transfer-encoding|(?:proxy-)?connection|keep-alive|upgrade|te|trailer|expect|accept-encoding)$/i
const CREDENTIAL = /auth|cookie|key|token|secret|passw|credential|session|signature|jwt|bearer/i

// No message holds the value, which may be the credential itself.
const headerMistake = (name: string, value: string): string | undefined => {
  if (!HEADER_NAME.test(name)) return "This is not the name of a header. Use letters, digits and hyphens."
  if (FRAMING.test(name)) return "This header is part of how a request is sent, and cannot be set. Remove it."
  if (isSecretReference(value)) return undefined
  if (CREDENTIAL.test(name) || value.includes("secret://")) {
    return "A credential stays out of the schema. Give only a reference to the header's whole value: secret://env/NAME or secret://file/PATH."
  }
  return /^[\t -~]*$/.test(value) ? undefined : "A header's value is one line of ASCII text. Remove the rest."
}

const Headers = Schema.Record({ key: Schema.String, value: Schema.String }).pipe(
  Schema.filter((headers) =>
    Object.entries(headers).flatMap(([name, value], index, all) => {
      const isRepeat = all.slice(0, index).some(([other]) => other.toLowerCase() === name.toLowerCase())
      const message = isRepeat ? "This header is given twice. Remove one." : headerMistake(name, value)
      return message === undefined ? [] : [{ path: [name], message }]
    })
  )
)

const PaginationFields = Schema.Struct({
  type: withDefault(oneOf("none", "cursor", "page", "offset", "link"), "none"),
  cursor_path: Schema.optional(Text),
  cursor_param: Schema.optional(Text),
  page_param: Schema.optional(Text),
  start_page: Schema.optional(wholeNumber(0)),
  offset_param: Schema.optional(Text),
  link_path: Schema.optional(Text),
  size_param: Schema.optional(Text),
  page_size: Schema.optional(wholeNumber(1))
})

const TYPE_OF_KEY = [
  ["cursor_path", "cursor"],
  ["cursor_param", "cursor"],
  ["page_param", "page"],
  ["start_page", "page"],
  ["offset_param", "offset"],
  ["link_path", "link"]
] as const

const Pagination = PaginationFields.pipe(
  Schema.filter((paging) => [
    ...TYPE_OF_KEY.filter(([key, type]) => paging[key] !== undefined && paging.type !== type).map(([key, type]) => ({
      path: [key],
      message: `This is for type: ${type}. Set that, or remove it.`
    })),
    paging.type !== "cursor" ||
      paging.cursor_path !== undefined ||
      "Give cursor_path: where in an answer the next cursor is.",
    (paging.type !== "offset" && paging.size_param === undefined) ||
      paging.page_size !== undefined ||
      "Give page_size: how many records a page has."
  ])
)

/** The key `http` of an `http_json` Source. */
export const HttpDefinition = Schema.Struct({
  headers: Schema.optional(Headers),
  pagination: Schema.optional(Pagination),
  since_param: Schema.optional(Text),
  max_pages: Schema.optional(wholeNumber(1))
})
export type HttpDefinition = typeof HttpDefinition.Type
