/** The Layers that commands run on, from this process's folder and variables. */
import * as Layer from "effect/Layer"
import { SettingsLive } from "../../layers/settings/SettingsLive.js"
import type { Settings, SettingsInvalid } from "../../services/Settings.js"
import { preparedDatabase, StoreLive } from "../layers.js"

export const processSettings = (mayBeNew = false): Layer.Layer<Settings, SettingsInvalid> =>
  Layer.suspend(() => SettingsLive({ environment: process.env, workingFolder: process.cwd(), mayBeNew }))

/** For the commands that set something up. The others must not mistake a new, empty database for theirs. */
export const NewOrExistingStore = Layer.provideMerge(StoreLive, preparedDatabase("create"))

export const ExistingStore = StoreLive.pipe(
  Layer.provideMerge(preparedDatabase("use")),
  Layer.provideMerge(processSettings())
)
