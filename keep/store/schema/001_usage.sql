-- What the learners keep beside their notes. None of it is anyone's words.

-- A part of the prompt, and how often turns that had it used it.
CREATE TABLE arms (
    agent TEXT NOT NULL,
    id TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    core INTEGER NOT NULL,
    narrowable INTEGER NOT NULL,
    path TEXT NOT NULL,        -- the file whose reading counts as a use
    pinned INTEGER NOT NULL,
    pulls INTEGER NOT NULL,
    idle INTEGER NOT NULL,     -- pulls since the last use
    used REAL NOT NULL,        -- these two fade, from `at` on
    unused REAL NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (agent, id)
) WITHOUT ROWID;

-- The choice of parts that holds for a session.
CREATE TABLE arm_plans (
    agent TEXT NOT NULL,
    session TEXT NOT NULL,
    at REAL NOT NULL,
    plan TEXT NOT NULL,
    PRIMARY KEY (agent, session)
);

-- The prompt that a logged turn had.
CREATE TABLE arm_runs (
    turn INTEGER PRIMARY KEY REFERENCES turns (pk) ON DELETE CASCADE,
    mode TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    full_tokens INTEGER NOT NULL,
    changed INTEGER NOT NULL,  -- it differed from the turn before, so the prompt cache was lost
    used TEXT NOT NULL         -- the ids of the arms, a line each
);

-- The turns that have been learned from. It outlasts the turn log, as transcripts do.
CREATE TABLE read_turns (
    agent TEXT NOT NULL,
    turn TEXT NOT NULL,
    key TEXT NOT NULL,         -- of its first message, for hosts that give a turn no id
    reflected INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (agent, turn)
) WITHOUT ROWID;
CREATE INDEX read_turns_by_key ON read_turns (agent, key);

-- One verdict for each use of a skill, so that a second look replaces the first.
CREATE TABLE verdicts (
    skill INTEGER NOT NULL REFERENCES notes (pk) ON DELETE CASCADE,
    turn TEXT NOT NULL,
    verdict TEXT NOT NULL,
    PRIMARY KEY (skill, turn)
) WITHOUT ROWID;

CREATE INDEX skills_by_key ON notes (kind, json_extract(data, '$.key'), agent, audience)
    WHERE kind = 'skill';
