import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { ColumnTarget } from "../src/infer/columnTargets.js"
import type { Allowance, Origin } from "../src/infer/origins.js"
import type { Profile } from "../src/infer/profile.js"
import type { SchemaInvalid } from "../src/schema/check.js"
import type { SchemaRefused } from "./Catalog.js"

export class OnboardingRefused extends Data.TaggedError("OnboardingRefused")<{ readonly message: string }> {}

export interface OnboardingRequest {
  /** A local path starts at the working folder. */
  readonly origin: Origin
  /** Roots are absolute. */
  readonly allowances: ReadonlyArray<Allowance>
  readonly profile: Profile
  readonly actor: string
  readonly domain?: string | undefined
  readonly kind?: string | undefined
  readonly source?: string | undefined
  /** For a Kind that exists. */
  readonly map: ReadonlyArray<readonly [attribute: string, column: string]>
}

export interface Onboarded {
  readonly domain: string
  readonly kind: string
  readonly source: string
  readonly schemaFile: string
  /** Undefined when the schema had a Source for this input already. */
  readonly targets: ReadonlyArray<ColumnTarget> | undefined
}

/** Makes an input a Source: adds to the settings file and the Domain's schema file, and applies the schema. */
export class Onboarding extends Context.Tag("Onboarding")<
  Onboarding,
  {
    readonly add: (
      request: OnboardingRequest
    ) => Effect.Effect<Onboarded, OnboardingRefused | SchemaInvalid | SchemaRefused | SqlError>
  }
>() {}
