/** The shortest decimal that a single-precision number reads back from: 0.1, and not 0.10000000149011612. */
export const shortestFloat32 = (text: string): string => {
  const value = Number(text)
  for (let digits = 1; digits <= 9; digits++) {
    const shorter = Number(value.toPrecision(digits))
    if (Math.fround(shorter) === value) return String(shorter)
  }
  return text
}
