CREATE TABLE notes (
    pk INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    audience TEXT NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    version INTEGER NOT NULL,
    undo INTEGER,              -- the version that `revert` steps back to
    date TEXT NOT NULL,        -- the local day that the note is about
    created_at REAL NOT NULL,
    updated_at REAL NOT NULL,
    thread TEXT,
    changed INTEGER NOT NULL,  -- the store's generation at the last change
    data TEXT NOT NULL,
    text TEXT NOT NULL,        -- last, so that reading the other columns never pages through it
    UNIQUE (id, agent, audience)
);
CREATE INDEX notes_by_kind ON notes (kind, state, agent, audience, date);
CREATE INDEX notes_by_thread ON notes (thread, created_at) WHERE thread IS NOT NULL;
CREATE INDEX notes_by_change ON notes (changed);
CREATE INDEX notes_by_update ON notes (updated_at);

CREATE TABLE tags (
    note INTEGER NOT NULL REFERENCES notes (pk) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    found INTEGER NOT NULL,    -- by keep, and not set by a user
    PRIMARY KEY (note, position)
) WITHOUT ROWID;
CREATE INDEX tags_by_value ON tags (key, value);

-- Past versions, each as what differs from the version after it.
CREATE TABLE versions (
    note INTEGER NOT NULL REFERENCES notes (pk) ON DELETE CASCADE,
    version INTEGER NOT NULL,
    undo INTEGER,
    at REAL NOT NULL,
    tags TEXT NOT NULL,        -- JSON: [user tags, found tags]
    head INTEGER NOT NULL,     -- bytes in common at the start
    tail INTEGER NOT NULL,     -- and at the end
    middle BLOB NOT NULL,      -- the rest: zstd, with the later version's middle as its dictionary
    PRIMARY KEY (note, version)
);

-- What a derived note rests on.
CREATE TABLE links (
    note INTEGER NOT NULL REFERENCES notes (pk) ON DELETE CASCADE,
    source INTEGER NOT NULL REFERENCES notes (pk) ON DELETE CASCADE,
    first_line INTEGER,
    last_line INTEGER
);
CREATE INDEX links_by_note ON links (note);
CREATE INDEX links_by_source ON links (source);

-- How each file looked when it was last read.
CREATE TABLE files (
    agent TEXT NOT NULL,
    audience TEXT NOT NULL,
    path BLOB NOT NULL,
    stamp TEXT NOT NULL,       -- size and times; empty if they were too fresh to trust
    digest TEXT NOT NULL,      -- of the masked text; empty for a file that holds none
    problem TEXT NOT NULL,     -- why it could not be read
    PRIMARY KEY (agent, audience, path)
) WITHOUT ROWID;
CREATE INDEX files_by_digest ON files (digest);

-- Salted hashes of what was forgotten, so that it is not stored again.
CREATE TABLE tombstones (
    agent TEXT NOT NULL,
    kind TEXT NOT NULL,
    hash TEXT NOT NULL,
    size INTEGER NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (agent, kind, hash)
) WITHOUT ROWID;

CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
