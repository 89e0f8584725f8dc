import * as Schema from "effect/Schema"
import { targetSettings } from "../http/targets.js"

export const HttpJsonSettings = Schema.Struct({ ...targetSettings([]) })
