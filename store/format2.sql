-- What format 2 adds to schema.sql.
CREATE TABLE kernels (
  snapshot     INTEGER PRIMARY KEY REFERENCES snapshots,
  kernel_count INTEGER NOT NULL,
  digest       TEXT NOT NULL, -- SHA-256 of the list
  body         BLOB NOT NULL  -- a binary KernelList, gzipped
);

PRAGMA user_version = 2;
