/** The sync with history that an expert would write by hand, for psql. It checks no value and keeps no origin. */
export const baselineScript = ({ columns, key }) => {
  const names = Object.keys(columns)
  const of = (alias) => names.map((name) => `${alias}.${name}`).join(", ")
  const definitions = names.map((name) => `${name} ${columns[name]}`).join(", ")
  return `
SET LOCAL client_min_messages = warning;
SET LOCAL jit = off;
SET LOCAL work_mem = '256MB';
SET LOCAL maintenance_work_mem = '256MB';
CREATE TABLE IF NOT EXISTS versions (${definitions}, opened timestamptz NOT NULL, closed timestamptz);
CREATE UNIQUE INDEX IF NOT EXISTS versions_current ON versions (${key}) WHERE closed IS NULL;
CREATE UNLOGGED TABLE incoming (${definitions});
\\copy incoming FROM pstdin (FORMAT csv, HEADER)
ANALYZE incoming (${key});
CREATE UNLOGGED TABLE delta AS
  SELECT held.address, ${of("incoming")}
  FROM incoming FULL JOIN (SELECT ctid AS address, * FROM versions WHERE closed IS NULL) held
    ON ${key.map((name) => `held.${name} = incoming.${name}`).join(" AND ")}
  WHERE (${of("incoming")}) IS DISTINCT FROM (${of("held")});
UPDATE versions SET closed = now() WHERE ctid = ANY (ARRAY(SELECT address FROM delta WHERE address IS NOT NULL));
INSERT INTO versions SELECT ${of("delta")}, now() FROM delta WHERE ${key[0]} IS NOT NULL;
DROP TABLE incoming, delta;
`
}
