import { execFileSync } from "node:child_process"
import { chmodSync, chownSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { unprivileged } from "../../scripts/servers.js"

/** An authority, its certificates for a server at 127.0.0.1 and for the client `reader`, and an unrelated authority. */
export const newCertificates = () => {
  const folder = mkdtempSync(join(tmpdir(), "scribe-tls-"))
  chmodSync(folder, 0o755)
  const issue = (name, ...more) => {
    const [cert, key] = [join(folder, `${name}.pem`), join(folder, `${name}.key`)]
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" ")
    execFileSync("openssl", [...request, "-subj", `/CN=${name}`, "-out", cert, "-keyout", key, ...more], {
      stdio: "pipe"
    })
    const { gid, uid } = unprivileged()
    if (uid !== undefined) chownSync(key, uid, gid)
    return { cert, key }
  }
  const authority = issue("authority")
  const signed = ["-CA", authority.cert, "-CAkey", authority.key, "-addext", "basicConstraints=CA:FALSE"]
  return {
    ca: authority.cert,
    otherCa: issue("other").cert,
    server: issue("server", ...signed, "-addext", "subjectAltName=IP:127.0.0.1,DNS:db.example"),
    client: issue("reader", ...signed),
    remove: () => rmSync(folder, { recursive: true })
  }
}
