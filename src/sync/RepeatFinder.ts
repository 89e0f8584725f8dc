/**
 * Counts the texts that were added before, in eight bytes a text. It never misses a repeat.
 * It compares 53-bit hashes, so it reports one that is not there about once in 200 inputs of ten million.
 */
export class RepeatFinder {
  private hashes = new Float64Array(1024)
  private size = 0

  add(text: string): void {
    // Two multiplicative hashes, inline: a call into WebAssembly for each key costs more than all of this.
    let [low, high] = [0x811c9dc5, 0x9e3779b9]
    for (let index = 0; index < text.length; index++) {
      const unit = text.charCodeAt(index)
      low = Math.imul(low ^ unit, 0x01000193)
      high = Math.imul(high ^ (high >>> 15) ^ unit, 0x85ebca6b)
    }
    if (this.size === this.hashes.length) {
      const grown = new Float64Array(this.size * 2)
      grown.set(this.hashes)
      this.hashes = grown
    }
    this.hashes[this.size++] = (high >>> 11) * 2 ** 32 + (low >>> 0)
  }

  repeats(): number {
    const sorted = this.hashes.subarray(0, this.size).sort()
    let repeats = 0
    for (let index = 1; index < sorted.length; index++) if (sorted[index] === sorted[index - 1]) repeats++
    return repeats
  }
}
