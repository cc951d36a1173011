-- Tokens used, by local calendar day and model.
-- The key's columns come first: otherwise SQLite 3.40's integrity check sees NULLs in the rest.
CREATE TABLE spend (
    day TEXT NOT NULL,
    model TEXT NOT NULL,
    paid INTEGER NOT NULL,       -- whether they count towards the daily cap
    tokens INTEGER NOT NULL,     -- as the provider counted them
    estimated INTEGER NOT NULL,  -- for calls that came back without a count
    PRIMARY KEY (day, model, paid)
) WITHOUT ROWID;
