export interface Backoff {
  readonly backoff_base_s: number
  readonly backoff_factor: number
  readonly backoff_max_s: number
}

/** The wait after a failed attempt, which counts from 1. A longer `Retry-After` is honoured, up to the most. */
export const backoffSeconds = (rules: Backoff, attempt: number, retryAfter_s = 0): number =>
  Math.min(
    rules.backoff_max_s,
    Math.max(
      retryAfter_s,
      rules.backoff_base_s * Math.min(rules.backoff_factor ** (attempt - 1), Number.MAX_SAFE_INTEGER)
    )
  )

/** The header holds seconds or an HTTP date, which is in GMT even where it does not say so. */
export const retryAfterSeconds = (header: string | undefined, now: number): number | undefined => {
  const text = header?.trim() ?? ""
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text)
  const time = /^[A-Za-z]{3}/.test(text) ? Date.parse(text.endsWith("GMT") ? text : `${text} GMT`) : NaN
  return Number.isNaN(time) ? undefined : Math.max(0, (time - now) / 1000)
}
