/** Sets query parameters and leaves the others byte for byte, which `searchParams.set` does not. */
export const withParameters = (
  url: URL,
  parameters: ReadonlyArray<readonly [name: string | undefined, value: string | number | undefined]>
): URL => {
  const result = new URL(url)
  for (const [name, value] of parameters) {
    if (name === undefined || value === undefined) continue
    const kept = result.search
      .slice(1)
      .split("&")
      .filter((pair) => pair !== "" && !new URLSearchParams(pair).has(name))
    const added = String(new URLSearchParams([[name, String(value)]])).replaceAll("+", "%20")
    result.search = [...kept, added].join("&")
  }
  return result
}

/** Unlike `URL.origin`, it is defined for the schemes of databases too. */
export const originOf = (text: string): string | undefined => {
  const url = URL.canParse(text) ? new URL(text) : undefined
  return url?.host ? `${url.protocol}//${url.host.toLowerCase()}` : undefined
}
