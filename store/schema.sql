-- Format 1 of the snapshot store, from which a new store is upgraded like any
-- other. docs/ops/snapshots.md describes it.
PRAGMA application_id = 1869636461; -- "opcm"
PRAGMA user_version = 1;

CREATE TABLE snapshots (
  id                INTEGER PRIMARY KEY,
  name              TEXT NOT NULL COLLATE NOCASE,
  version           TEXT NOT NULL,
  position          INTEGER NOT NULL, -- 1 for the name's lowest version
  graph_def_version INTEGER,
  data_types        TEXT,             -- a JSON array of DataType numbers
  approximate       INTEGER NOT NULL,
  origin            TEXT NOT NULL,
  added             TEXT NOT NULL,    -- RFC 3339, UTC
  digest            TEXT NOT NULL,
  op_count          INTEGER NOT NULL,
  extra             BLOB,             -- unknown fields beside the ops
  UNIQUE (name, version)
);

CREATE TABLE definitions (
  id            INTEGER PRIMARY KEY AUTOINCREMENT,
  digest        BLOB NOT NULL UNIQUE, -- SHA-256 of body
  op            TEXT NOT NULL,
  signature     TEXT NOT NULL,
  deprecated_at INTEGER,
  encoding      TEXT NOT NULL CHECK (encoding IN ('binary', 'text')),
  body          BLOB NOT NULL
);

CREATE TABLE members (
  snapshot   INTEGER NOT NULL REFERENCES snapshots,
  definition INTEGER NOT NULL REFERENCES definitions,
  PRIMARY KEY (snapshot, definition)
) WITHOUT ROWID;

CREATE VIEW ops AS
SELECT s.name, s.version, s.position, d.op, d.signature, d.deprecated_at, d.id AS definition
FROM snapshots s
JOIN members m ON m.snapshot = s.id
JOIN definitions d ON d.id = m.definition;

CREATE VIEW changes AS
WITH steps AS (
  SELECT name, position, op, signature,
    CASE WHEN lag(position) OVER life = position - 1 THEN lag(signature) OVER life END AS previous,
    lead(position) OVER life IS position + 1 AS stays
  FROM ops
  WINDOW life AS (PARTITION BY name, op ORDER BY position)
)
SELECT s.name, s.version, s.position, op,
  CASE WHEN previous IS NULL THEN 'added' ELSE 'changed' END AS change,
  previous AS old_signature, signature AS new_signature
FROM steps JOIN snapshots s ON s.name = steps.name AND s.position = steps.position
WHERE previous IS NOT signature
UNION ALL
SELECT s.name, s.version, s.position, op,
  CASE WHEN s.approximate THEN 'not known' ELSE 'removed' END, signature, NULL
FROM steps JOIN snapshots s ON s.name = steps.name AND s.position = steps.position + 1
WHERE NOT stays;
