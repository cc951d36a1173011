-- All of this is derived from the live notes.

-- One row for each distinct text to embed. The state key `vector_space` names their model.
CREATE TABLE vectors (
    pk INTEGER PRIMARY KEY AUTOINCREMENT,
    hash BLOB NOT NULL UNIQUE,
    day INTEGER NOT NULL,      -- the newest are embedded first
    serial INTEGER,            -- rises with each vector stored; NULL while it waits
    embedding BLOB             -- a signed byte for each dimension
);
CREATE INDEX vectors_by_serial ON vectors (serial, day);

-- Vectors that have lost a passage. They outlast the write, so that a rename embeds nothing.
CREATE TABLE loose_vectors (pk INTEGER PRIMARY KEY);

CREATE TABLE passages (
    pk INTEGER PRIMARY KEY AUTOINCREMENT,
    note INTEGER NOT NULL REFERENCES notes (pk) ON DELETE CASCADE,
    previous INTEGER NOT NULL, -- the passage before it in its section, or 0
    section INTEGER NOT NULL,  -- the first passage under its heading, or of its conversation
    vector INTEGER NOT NULL,
    day INTEGER NOT NULL,      -- an ordinal
    tokens INTEGER NOT NULL,
    traits INTEGER NOT NULL,
    wording INTEGER NOT NULL,  -- a hash that repeats share
    pattern INTEGER NOT NULL,  -- and one that lines share which differ only in their numbers
    first_line INTEGER NOT NULL,
    last_line INTEGER NOT NULL,
    heading TEXT NOT NULL,
    speaker TEXT NOT NULL,
    text TEXT NOT NULL,
    terms TEXT NOT NULL
);
-- Holds every column that ranking keeps in memory, so that a cold start reads no text.
CREATE INDEX passages_by_note
    ON passages (note, previous, section, vector, day, tokens, traits, wording, pattern);
CREATE INDEX passages_by_vector ON passages (vector);

-- Says which passages hold a term. Scoring is keep's own, so no positions are stored.
CREATE VIRTUAL TABLE keywords USING fts5 (
    terms, content = passages, content_rowid = pk, tokenize = ascii, detail = none, columnsize = 0
);

CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO keywords (keywords, rowid, terms) VALUES ('delete', old.pk, old.terms);
    INSERT OR IGNORE INTO loose_vectors VALUES (old.vector);
END;
