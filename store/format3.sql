-- What format 3 adds to format 2. Its kernels may also be those of C++, whose
-- conditions an older opcompat would misread.
ALTER TABLE snapshots ADD COLUMN source TEXT; -- JSON, for ops that were read from C++

DROP VIEW changes;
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
  CASE WHEN s.approximate
    OR EXISTS (SELECT 1 FROM json_each(s.source, '$.skipped') WHERE op GLOB value)
    OR op IN (SELECT value FROM json_each(s.source, '$.aside'))
  THEN 'not known' ELSE 'removed' END, signature, NULL
FROM steps JOIN snapshots s ON s.name = steps.name AND s.position = steps.position + 1
WHERE NOT stays;

PRAGMA user_version = 3;
