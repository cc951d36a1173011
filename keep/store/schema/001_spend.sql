-- Tokens used, by local calendar day and model.
CREATE TABLE spend (
    day TEXT NOT NULL,
    model TEXT NOT NULL,
    tokens INTEGER NOT NULL,     -- as the provider counted them
    estimated INTEGER NOT NULL,  -- for calls that came back without a count
    paid INTEGER NOT NULL,       -- whether they count towards the daily cap
    PRIMARY KEY (day, model, paid)
) WITHOUT ROWID;
