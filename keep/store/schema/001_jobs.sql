CREATE TABLE jobs (
    pk INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    agent TEXT NOT NULL,
    audience TEXT NOT NULL,
    key TEXT NOT NULL,
    serial INTEGER NOT NULL DEFAULT 0,  -- rises when the job is asked for again while it runs
    attempts INTEGER NOT NULL DEFAULT 0,
    not_before REAL NOT NULL DEFAULT 0,
    error TEXT,
    told INTEGER NOT NULL DEFAULT 0,    -- the wait is the provider's wish, not keep's backoff
    UNIQUE (kind, agent, audience, key)
);
