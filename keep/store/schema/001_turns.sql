CREATE TABLE turns (
    pk INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    audience TEXT NOT NULL,
    id TEXT NOT NULL,
    session TEXT NOT NULL,
    parent TEXT,
    channel TEXT NOT NULL,
    trigger TEXT NOT NULL,
    sender TEXT NOT NULL,
    at REAL NOT NULL,
    ended_at REAL,
    outcome TEXT NOT NULL DEFAULT 'unknown',
    tokens INTEGER NOT NULL DEFAULT 0,
    warning TEXT,
    prompt TEXT NOT NULL,
    reply TEXT NOT NULL DEFAULT '',
    steps TEXT NOT NULL DEFAULT '[]',
    block TEXT NOT NULL DEFAULT '',
    UNIQUE (id, agent, audience)
);
-- Holds all that the Inspector counts, since each row fills a page of its own.
CREATE INDEX turns_by_time ON turns (at, agent, audience, outcome, tokens);
CREATE INDEX turns_by_session ON turns (session, at);
CREATE INDEX turns_by_parent ON turns (parent) WHERE parent IS NOT NULL;

-- What was offered to a turn, whether it fitted the block, and whether the reply used it.
CREATE TABLE turn_items (
    turn INTEGER NOT NULL REFERENCES turns (pk) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    section TEXT NOT NULL,
    id TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    value REAL NOT NULL,
    why TEXT NOT NULL,
    start INTEGER NOT NULL,  -- where it stands in the block; both 0 if it was left out
    end INTEGER NOT NULL,
    used INTEGER NOT NULL,
    PRIMARY KEY (turn, position)
) WITHOUT ROWID;
CREATE INDEX turn_items_used ON turn_items (turn, id, used) WHERE used;

CREATE TABLE events (
    pk INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    audience TEXT NOT NULL,
    type TEXT NOT NULL,
    at REAL NOT NULL,
    turn TEXT,
    data TEXT NOT NULL
);
CREATE INDEX events_by_type ON events (type, agent, audience, at);
CREATE INDEX events_by_turn ON events (turn) WHERE turn IS NOT NULL;
