-- The tables of the sql listener, for both PostgreSQL and SQLite. In each, seq is
-- that of the last event to change the row.

CREATE TABLE IF NOT EXISTS tutti_instances (
    instance TEXT NOT NULL PRIMARY KEY,
    seq      BIGINT NOT NULL,
    process  TEXT NOT NULL,
    status   TEXT NOT NULL, -- running, suspended, completed, faulted, terminated
    started  TIMESTAMPTZ,
    ended    TIMESTAMPTZ,
    fault    TEXT,
    reason   TEXT
);

-- A row for each run of an activity.
CREATE TABLE IF NOT EXISTS tutti_activities (
    instance    TEXT NOT NULL,
    run         BIGINT NOT NULL,
    seq         BIGINT NOT NULL,
    process     TEXT NOT NULL,
    status      TEXT NOT NULL, -- running, completed, faulted, terminated, skipped
    started     TIMESTAMPTZ,
    ended       TIMESTAMPTZ,
    fault       TEXT,
    reason      TEXT,
    parent_run  BIGINT,
    activity_id INTEGER NOT NULL,
    name        TEXT,
    kind        TEXT,
    xpath       TEXT,
    PRIMARY KEY (instance, run)
);

-- A row for each value in a VARIABLE-CHANGED event.
CREATE TABLE IF NOT EXISTS tutti_variables (
    instance TEXT NOT NULL,
    seq      BIGINT NOT NULL,
    usage    TEXT NOT NULL, -- Input, Output, Fault, Old, New
    scope_id INTEGER NOT NULL,
    var_id   INTEGER NOT NULL,
    run      BIGINT NOT NULL,
    changed  TIMESTAMPTZ NOT NULL,
    name     TEXT NOT NULL,
    type     TEXT NOT NULL,
    value    TEXT NOT NULL,
    PRIMARY KEY (instance, seq, usage, scope_id, var_id)
);
