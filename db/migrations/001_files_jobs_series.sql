-- AUTOINCREMENT, so that the id of something deleted never comes to mean something else.

CREATE TABLE files (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL,
    sha256     TEXT NOT NULL, -- also the name of the content on disk
    bytes      INTEGER NOT NULL,
    created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    UNIQUE (sha256, name)
) STRICT;

CREATE TABLE series (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    key     TEXT NOT NULL UNIQUE, -- all that makes two timings comparable
    name    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    machine TEXT NOT NULL,
    params  TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE jobs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    kind        TEXT NOT NULL,
    sources     TEXT NOT NULL, -- JSON: for each input, its id, name and sha256
    params      TEXT NOT NULL, -- JSON
    outputs     TEXT NOT NULL, -- JSON
    label       TEXT,
    machine     TEXT,             -- NULL until a worker has run it, unless the user named one
    lane        INTEGER NOT NULL, -- a store_lane
    worker      TEXT,             -- the one that it is pinned to
    lease       TEXT,             -- the worker's process that has it
    is_sample   INTEGER NOT NULL DEFAULT 0, -- of a sweep, which keeps its timing itself
    expired     INTEGER NOT NULL DEFAULT 0, -- whether its artifacts are gone
    alone       INTEGER NOT NULL DEFAULT 0, -- whether nothing may run beside it
    attempts    INTEGER NOT NULL DEFAULT 0,
    state       TEXT NOT NULL DEFAULT 'queued'
                CHECK (state IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    host        TEXT,
    error       TEXT,
    bad_input   INTEGER NOT NULL DEFAULT 0, -- whether the error lies in what the user gave
    result      TEXT, -- JSON
    disturbed   INTEGER NOT NULL DEFAULT 0,
    series_id   INTEGER REFERENCES series,
    created_at  TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    started_at  TEXT,
    finished_at TEXT
) STRICT;
CREATE INDEX jobs_by_state ON jobs (state, lane, id);
CREATE INDEX inspections ON jobs (sources ->> '$.mesh.id') WHERE kind = 'inspect';
CREATE INDEX jobs_with_artifacts ON jobs (finished_at) WHERE state = 'done' AND NOT expired;

-- A point copies what it needs from its job, which it outlives.
CREATE TABLE points (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    series_id INTEGER NOT NULL REFERENCES series,
    job_id    INTEGER REFERENCES jobs ON DELETE SET NULL,
    label     TEXT,
    time      TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    median_s  REAL NOT NULL,
    samples   TEXT NOT NULL, -- JSON: build + run of each repeat
    timings   TEXT,          -- JSON: every phase
    digest    TEXT,
    disturbed INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX points_by_series ON points (series_id, time, id);
CREATE INDEX points_by_job ON points (job_id);
