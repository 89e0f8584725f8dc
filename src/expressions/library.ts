/* eslint-disable @typescript-eslint/no-require-imports -- checking a schema is synchronous, so import() will not do */
import type * as Cel from "@bufbuild/cel"
import type * as Extensions from "@bufbuild/cel/ext"
import type * as WellKnown from "@bufbuild/protobuf/wkt"
import type * as Re2 from "@bufbuild/re2"

type Library = typeof Cel & typeof Extensions & typeof Re2 & Pick<typeof WellKnown, "TimestampSchema">

let loaded: Library | undefined

/** CEL takes about 100 ms to load, so it stays out of the bundle and waits for the first expression. */
export const cel = (): Library =>
  (loaded ??= {
    ...(require("@bufbuild/cel") as typeof Cel),
    ...(require("@bufbuild/cel/ext") as typeof Extensions),
    ...(require("@bufbuild/re2") as typeof Re2),
    TimestampSchema: (require("@bufbuild/protobuf/wkt") as typeof WellKnown).TimestampSchema
  })
