import ipaddr from "ipaddr.js"

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3")

/** The IPv4 address that an IPv6 one stands for: a mapped one, or one behind the well-known NAT64 prefix. */
const unwrapped = (text: string): ipaddr.IPv4 | ipaddr.IPv6 => {
  const address = ipaddr.process(text)
  return address.range() === "rfc6052" && address.match(ipaddr.parseCIDR("64:ff9b::/96"))
    ? ipaddr.fromByteArray(address.toByteArray().slice(12))
    : address
}

/** True for global unicast. The library calls everything unicast that it has no other name for, unassigned IPv6 too. */
export const isPublicAddress = (text: string): boolean => {
  if (!ipaddr.isValid(text)) return false
  const address = unwrapped(text)
  return address.range() === "unicast" && (address.kind() === "ipv4" || address.match(GLOBAL_IPV6))
}
