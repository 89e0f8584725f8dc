import { DIGEST_BYTES } from "./digests.js"

const WORDS = DIGEST_BYTES / 4
const UNSEEN = 0
const ACCOUNTED_FOR = 0xffff_ffff

const wordsOf = (parts: ReadonlyArray<Uint8Array>): Uint32Array => {
  const bytes = new Uint8Array(parts.reduce((size, part) => size + part.length, 0))
  parts.reduce((at, part) => (bytes.set(part, at), at + part.length), 0)
  return new Uint32Array(bytes.buffer)
}

/** Rows that a run read unchanged: their digests end to end, and the line of each. */
export interface Sightings {
  readonly digests: Uint8Array
  readonly lines: ReadonlyArray<number>
}

/**
 * The digests of the rows that a Source last wrote, and which of them a run has met again.
 * It takes about 28 bytes a row in typed arrays; a Map of strings takes five times that.
 */
export class LastWritten {
  readonly size: number
  private readonly digests: Uint32Array
  private readonly lines: Uint32Array
  /** Open addressing: an entry's index plus one, or zero. */
  private readonly slots: Uint32Array
  private next = 0

  /** Each part holds whole digests, end to end. */
  constructor(parts: ReadonlyArray<Uint8Array>) {
    this.digests = wordsOf(parts)
    this.size = this.digests.length / WORDS
    this.lines = new Uint32Array(this.size)
    this.slots = new Uint32Array(2 ** Math.ceil(Math.log2(this.size * 1.5 + 1)))
    const mask = this.slots.length - 1
    for (let entry = 0; entry < this.size; entry++) {
      let slot = this.digests[entry * WORDS]! & mask
      while (this.slots[slot] !== 0) slot = (slot + 1) & mask
      this.slots[slot] = entry + 1
    }
  }

  private holds(entry: number, words: Uint32Array, at: number): boolean {
    const { digests } = this
    const start = entry * WORDS
    return (
      digests[start] === words[at] &&
      digests[start + 1] === words[at + 1] &&
      digests[start + 2] === words[at + 2] &&
      digests[start + 3] === words[at + 3]
    )
  }

  private find(words: Uint32Array, at: number): number {
    // Rows mostly come in the order that they were written in, and trying the next one saves three cache misses.
    if (this.next < this.size && this.holds(this.next, words, at)) return this.next++
    const { slots } = this
    const mask = slots.length - 1
    for (let slot = words[at]! & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const entry = slots[slot]! - 1
      if (this.holds(entry, words, at)) return (this.next = entry + 1) - 1
    }
    return -1
  }

  private pack(entries: ReadonlyArray<number>): Uint8Array {
    const packed = new Uint32Array(entries.length * WORDS)
    entries.forEach((entry, index) =>
      packed.set(this.digests.subarray(entry * WORDS, (entry + 1) * WORDS), index * WORDS)
    )
    return new Uint8Array(packed.buffer)
  }

  /** True when the row is one that was last written, met for the first time in this run. */
  claim(digest: Uint32Array, line: number): boolean {
    const entry = this.find(digest, 0)
    if (entry < 0 || this.lines[entry] !== UNSEEN) return false
    this.lines[entry] = line
    return true
  }

  /**
   * Takes the digests of Records whose keys came with other content, so that they do not count as gone.
   * Gives those that also came unchanged: their key is in the input twice.
   */
  accountFor(parts: ReadonlyArray<Uint8Array>): Sightings {
    const words = wordsOf(parts)
    const twice = new Set<number>()
    for (let at = 0; at < words.length; at += WORDS) {
      const entry = this.find(words, at)
      if (entry < 0 || this.lines[entry] === ACCOUNTED_FOR) continue
      if (this.lines[entry] === UNSEEN) this.lines[entry] = ACCOUNTED_FOR
      else twice.add(entry)
    }
    return { digests: this.pack([...twice]), lines: Array.from(twice, (entry) => this.lines[entry]!) }
  }

  /** The digests of the rows that the input no longer has, end to end. */
  gone(): Uint8Array {
    const entries: Array<number> = []
    for (let entry = 0; entry < this.size; entry++) if (this.lines[entry] === UNSEEN) entries.push(entry)
    return this.pack(entries)
  }
}
