import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"

type Operation<R> = (...args: never) => Effect.Effect<unknown, unknown, R>

type Provided<Operations> = {
  readonly [Name in keyof Operations]: Operations[Name] extends (
    ...args: infer Args
  ) => Effect.Effect<infer A, infer E, unknown>
    ? (...args: Args) => Effect.Effect<A, E>
    : never
}

/** Makes a service of functions that ask for other services, by giving each the ones listed and no others. */
export const serviceFrom = <
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- the library's own bound for a list of tags
  const Needs extends ReadonlyArray<Context.Tag<any, any>>,
  Operations extends Record<string, Operation<Context.Tag.Identifier<Needs[number]>>>
>(
  needs: Needs,
  operations: Operations
): Effect.Effect<Provided<Operations>, never, Context.Tag.Identifier<Needs[number]>> =>
  Effect.map(Effect.context<Context.Tag.Identifier<Needs[number]>>(), (all) => {
    const context = Context.pick(...needs)(all) as typeof all
    return Record.map(
      operations,
      (operation) =>
        (...args: never) =>
          Effect.provide(operation(...args), context)
    ) as unknown as Provided<Operations>
  })
