import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Http } from "../../services/Http.js"
import { Resolver } from "../../services/Resolver.js"

export const HttpLive: Layer.Layer<Http, never, Resolver> = Layer.effect(
  Http,
  Effect.map(Resolver, (resolver) => ({
    // undici is large, and most commands send nothing.
    session: (rules, section) =>
      Effect.flatMap(
        Effect.promise(() => import("./session.js")),
        ({ openSession }) => openSession(resolver, rules, section)
      )
  }))
)
