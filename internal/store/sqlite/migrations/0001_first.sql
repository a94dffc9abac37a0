-- +goose Up

-- Times are microseconds since 1970, and NULL for none.

CREATE TABLE ids (last INTEGER NOT NULL) STRICT;
INSERT INTO ids VALUES (0);

CREATE TABLE processes (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE,
    waiting INTEGER NOT NULL DEFAULT 0 -- messages in the inbox
) STRICT;

CREATE TABLE deployments (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    process  INTEGER NOT NULL,
    hash     TEXT NOT NULL,
    standing INTEGER NOT NULL DEFAULT 0, -- undeployed, retired, current
    unit     TEXT NOT NULL DEFAULT '',
    named    INTEGER NOT NULL DEFAULT 0,
    deployed INTEGER,
    changed  INTEGER,
    archive  BLOB,
    UNIQUE (process, hash)
) STRICT;

CREATE TABLE counts (
    deployment INTEGER NOT NULL,
    status     INTEGER NOT NULL,
    total      INTEGER NOT NULL,
    PRIMARY KEY (deployment, status)
) STRICT, WITHOUT ROWID;

-- Every index is partial: an instance that completes in one step enters none.
CREATE TABLE instances (
    id         INTEGER PRIMARY KEY,
    token      INTEGER NOT NULL,
    process    INTEGER NOT NULL,
    deployment INTEGER NOT NULL,
    started    INTEGER NOT NULL,
    version    INTEGER NOT NULL,
    status     INTEGER NOT NULL, -- running, suspended, completed, faulted, terminated
    wake       INTEGER,
    ended      INTEGER,
    calling    INTEGER NOT NULL,
    parked     INTEGER NOT NULL,
    stuck      INTEGER NOT NULL,
    fault      TEXT,
    reason     TEXT,
    root       BLOB
) STRICT;
CREATE INDEX instances_by_status ON instances (status, process) WHERE status <> 2;
CREATE INDEX instances_by_wake ON instances (wake, deployment) WHERE wake IS NOT NULL;
CREATE INDEX instances_by_end ON instances (status, ended) WHERE status > 2;
CREATE INDEX instances_calling ON instances (id) WHERE calling;
CREATE INDEX instances_failed ON instances (id) WHERE parked OR stuck;

-- The runs of 256 ids in which a process has completed instances, or has had
-- others, so that neither a listing nor retention need read the rest.
CREATE TABLE blocks (
    process   INTEGER NOT NULL, -- or 0 for any
    completed INTEGER NOT NULL,
    number    INTEGER NOT NULL, -- id >> 8
    latest    INTEGER NOT NULL, -- none of them started after this
    earliest  INTEGER,          -- when the first of them completed
    PRIMARY KEY (process, completed, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX blocks_by_end ON blocks (earliest) WHERE process = 0 AND completed;

CREATE TABLE chunks (
    instance INTEGER NOT NULL,
    id       INTEGER NOT NULL,
    data     BLOB NOT NULL,
    UNIQUE (instance, id)
) STRICT;

-- Kind and route come before the instance, so that neither finished instances
-- nor those on other routes are in the way of a lookup.
CREATE TABLE keys (
    process  INTEGER NOT NULL,
    key      TEXT NOT NULL,
    kind     INTEGER NOT NULL, -- 0 indexed, 1 held, 2 listening, 3 listening but stuck
    route    TEXT NOT NULL,    -- empty for kinds 0 and 1
    instance INTEGER NOT NULL,
    PRIMARY KEY (process, key, kind, route, instance)
) STRICT, WITHOUT ROWID;
CREATE INDEX keys_by_instance ON keys (instance, key);

CREATE TABLE messages (
    id       INTEGER PRIMARY KEY,
    process  INTEGER NOT NULL,
    arrived  INTEGER NOT NULL,
    expires  INTEGER NOT NULL,
    dead     TEXT, -- why it was given up, or NULL while it waits
    envelope BLOB NOT NULL,
    body     BLOB NOT NULL
) STRICT;
CREATE INDEX messages_by_expiry ON messages (expires) WHERE dead IS NULL;
CREATE INDEX messages_dead ON messages (id) WHERE dead IS NOT NULL;

CREATE TABLE queues (
    process INTEGER NOT NULL,
    key     TEXT NOT NULL,
    route   TEXT NOT NULL, -- empty for a message that may start an instance
    arrived INTEGER NOT NULL,
    message INTEGER NOT NULL,
    PRIMARY KEY (process, key, route, arrived, message)
) STRICT, WITHOUT ROWID;

-- A row is replaced when its key is touched, so rowids give the order.
CREATE TABLE ready (
    process INTEGER NOT NULL,
    key     TEXT NOT NULL,
    UNIQUE (process, key)
) STRICT;

CREATE TABLE receipts (
    key      TEXT NOT NULL UNIQUE,
    expires  INTEGER NOT NULL,
    digest   BLOB,
    reply    BLOB,
    instance INTEGER -- that replied
) STRICT;
CREATE INDEX receipts_by_instance ON receipts (instance) WHERE instance IS NOT NULL;
CREATE INDEX receipts_by_expiry ON receipts (expires);

-- The id is a reader's cursor, and so must not be used again after a deletion.
CREATE TABLE events (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    instance INTEGER NOT NULL,
    batch    BLOB NOT NULL
) STRICT;
CREATE INDEX events_by_instance ON events (instance);

-- How far each listener has got.
CREATE TABLE bookmarks (
    name   TEXT PRIMARY KEY,
    cursor TEXT NOT NULL
) STRICT, WITHOUT ROWID;
