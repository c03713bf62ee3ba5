-- +goose Up
CREATE TABLE hub_journal (
    key            text COLLATE "C" PRIMARY KEY,
    state          text        NOT NULL CHECK (state IN ('in_doubt', 'released', 'decided')),
    attempt        integer     NOT NULL DEFAULT 0,
    details        bytea       NOT NULL DEFAULT '',
    target         text        NOT NULL DEFAULT '',
    deadline       timestamptz,
    code           text        NOT NULL,
    transaction_id text        NOT NULL DEFAULT '',
    balance        bigint      NOT NULL DEFAULT 0,
    posted_at      timestamptz,
    changed_at     timestamptz NOT NULL
);
CREATE INDEX hub_journal_in_doubt ON hub_journal (key) WHERE state = 'in_doubt';
CREATE INDEX hub_journal_expiry ON hub_journal (changed_at) WHERE state <> 'in_doubt';

-- One row: the time up to which entries have been dropped.
CREATE TABLE hub_journal_horizon (horizon timestamptz NOT NULL);
INSERT INTO hub_journal_horizon VALUES ('-infinity');
