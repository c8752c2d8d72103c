ALTER TABLE points ADD COLUMN compiler TEXT;
ALTER TABLE points ADD COLUMN isa TEXT;
ALTER TABLE points ADD COLUMN excluded INTEGER NOT NULL DEFAULT 0; -- by the user
ALTER TABLE points ADD COLUMN wrong INTEGER NOT NULL DEFAULT 0;    -- by the kind's reference
CREATE INDEX points_by_label ON points (label, series_id);

-- What a list shows of a series, kept up to date so that it need not read any points.
ALTER TABLE series ADD COLUMN point_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE series ADD COLUMN latest TEXT; -- JSON: its latest time, and its latest change
ALTER TABLE series ADD COLUMN regressed INTEGER NOT NULL DEFAULT 0;
UPDATE series SET point_count = (SELECT count(*) FROM points WHERE series_id = series.id);
CREATE TRIGGER count_points AFTER INSERT ON points BEGIN
    UPDATE series SET point_count = point_count + 1 WHERE id = NEW.series_id;
END;

CREATE TABLE sweeps (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    request     TEXT NOT NULL, -- JSON
    state       TEXT NOT NULL DEFAULT 'queued'
                CHECK (state IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    attempts    INTEGER NOT NULL DEFAULT 0,
    report      TEXT, -- JSON, as far as it has come
    error       TEXT,
    created_at  TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    finished_at TEXT
) STRICT;
CREATE INDEX sweeps_by_state ON sweeps (state, id);
