import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Stream } from "effect/Stream"
import { constants, existsSync } from "node:fs"
import { type FileHandle, lstat, open, readlink, realpath, stat } from "node:fs/promises"
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path"
import { type ReadError, SourceChanged, SourceUnreadable } from "../../services/SourceReader.js"
import { grouped } from "../../src/text/phrases.js"

export interface FileRules {
  /** Absolute paths of folders and single files. */
  readonly roots: ReadonlyArray<string>
  readonly maxBytes: number
  /** The section of the settings that these come from, for messages. */
  readonly section: string
}

export interface Piece {
  readonly bytes: Uint8Array
  readonly isLast: boolean
  readonly progress: number
}

export interface GuardedFile {
  readonly size: number
  readonly read: (position: number, length: number) => Effect.Effect<Buffer, SourceUnreadable>
  /** Fails if the file was written to since it was opened. */
  readonly verifyUnchanged: Effect.Effect<void, SourceChanged | SourceUnreadable>
  /** Of a compressed file, whose `size` and `read` are of the packed bytes: what it unpacks to. */
  readonly unpacked?: Stream<Piece, ReadError>
}

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "does not exist. Check the path.",
  ENOTDIR: "does not exist. Check the path.",
  EACCES: "may not be read by this user. Check its permissions.",
  ELOOP: "is a link that loops, or that was put there after the path was checked. Check the path."
}

/** Follows links as far as the path exists, so that a missing file is inside or outside the roots like any other. */
const resolveLinks = async (path: string): Promise<string> =>
  realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await resolveLinks(dirname(path)), basename(path))
  )

/** A root that is one file allows that file, and not whatever a link put in its place points to. */
const resolveRoot = async (root: string): Promise<string> =>
  (await stat(root).catch(() => undefined))?.isDirectory()
    ? realpath(root)
    : join(await resolveLinks(dirname(root)), basename(root))

const isWithin = (root: string, path: string): boolean => {
  const way = relative(root, path)
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

/** Node has no openat, so a folder that became a link after the check is caught by asking what was really opened. */
const isOpenAt = async (handle: FileHandle, path: string): Promise<boolean> => {
  const descriptor = `/proc/self/fd/${handle.fd}`
  if (existsSync(descriptor)) return (await readlink(descriptor)) === path
  const [opened, named] = [await handle.stat({ bigint: true }), await lstat(path, { bigint: true })]
  return (await realpath(path)) === path && opened.dev === named.dev && opened.ino === named.ino
}

/** Node's own messages hold the path, which may be a secret. */
export const attempting =
  (label: string) =>
  <A>(run: () => Promise<A>): Effect.Effect<A, SourceUnreadable> =>
    Effect.tryPromise({
      try: run,
      catch: (cause) => {
        const { code = "unknown error" } = cause as NodeJS.ErrnoException
        const why = CAUSES[code] ?? `cannot be read (${code}). Check the file and its disk.`
        return new SourceUnreadable({ message: `${label} ${why}` })
      }
    })

/** Where a path really leads, if that is under one of the roots. */
export const withinRoots = (
  path: string,
  label: string,
  { roots, section }: FileRules
): Effect.Effect<string, SourceUnreadable> =>
  Effect.gen(function* () {
    const real = yield* attempting(label)(() => resolveLinks(path))
    const realRoots = yield* attempting(label)(() => Promise.all(roots.map(resolveRoot)))
    if (realRoots.some((root) => isWithin(root, real))) return real
    return yield* new SourceUnreadable({
      message: `${label} lies outside ${section}.allowed_roots, once links are followed. Add it or its folder to that setting.`
    })
  })

export const readingFrom =
  (handle: FileHandle, label: string): GuardedFile["read"] =>
  (position, length) =>
    attempting(label)(async () => {
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafeSlow(length), 0, length, position)
      return buffer.subarray(0, bytesRead)
    })

/** Opens a regular file under one of the roots. Messages call it `label`, since its path may be a secret. */
export const openGuarded = (
  path: string,
  label: string,
  rules: FileRules
): Effect.Effect<GuardedFile, SourceUnreadable | SourceChanged, Scope> =>
  Effect.gen(function* () {
    const { maxBytes, section } = rules
    const refused = (why: string) => new SourceUnreadable({ message: `${label} ${why}` })
    const attempt = attempting(label)
    const real = yield* withinRoots(path, label, rules)
    // Without O_NONBLOCK, opening a FIFO waits for a writer.
    const handle = yield* Effect.acquireRelease(
      attempt(() => open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)),
      (handle) => Effect.promise(() => handle.close())
    )
    if (!(yield* attempt(() => isOpenAt(handle, real)))) return yield* new SourceChanged({ input: label })
    const status = attempt(() => handle.stat({ bigint: true }))
    const opened = yield* status
    if (!opened.isFile()) return yield* refused("is not a regular file. Name a file, not a folder, pipe or device.")
    if (opened.size > maxBytes) {
      return yield* refused(`is larger than ${grouped(maxBytes)} bytes. Raise ${section}.max_bytes.`)
    }

    return {
      size: Number(opened.size),
      read: readingFrom(handle, label),
      // A writer can set the modification time back, but not the change time.
      verifyUnchanged: Effect.flatMap(status, ({ ctimeNs, mtimeNs, size }) =>
        size === opened.size && mtimeNs === opened.mtimeNs && ctimeNs === opened.ctimeNs
          ? Effect.void
          : new SourceChanged({ input: label })
      )
    }
  })
