import * as Schema from "effect/Schema"

/** The key `http` of an `http_json` Source. */
export const HttpDefinition = Schema.Struct({ since_param: Schema.optional(Schema.String) })
