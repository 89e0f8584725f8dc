/** The thread that runs the embedded Postgres: a statement blocks its thread, and signals and progress need the main one. */
import { type MessagePort, parentPort, workerData } from "node:worker_threads"
import { openDurably } from "./durablePglite.js"
import { portStream } from "./portStream.js"
import { type EngineRequest, wireBridge } from "./wireBridge.js"

const owner = parentPort!
const engine = await openDurably(workerData as string)
const bridge = wireBridge(engine)
const connections = new Map<MessagePort, Promise<unknown>>()

const shutDown = async (): Promise<void> => {
  for (const port of connections.keys()) port.close()
  await Promise.all(connections.values())
  await engine.close()
  process.exit()
}

owner.on("message", (request: EngineRequest) => {
  if (request === "stop") return void shutDown()
  const { isGuest, port } = request
  connections.set(
    port,
    bridge.serve(portStream(port), isGuest).then(() => connections.delete(port))
  )
})
owner.postMessage("ready")
