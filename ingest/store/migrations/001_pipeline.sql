-- +goose Up

-- One job an item. It is never deleted: finishing it sets the time of the next poll.
CREATE TABLE jobs (
    item_id      text COLLATE "C" PRIMARY KEY,
    due_at       timestamptz NOT NULL DEFAULT now(),
    leased_until timestamptz NOT NULL DEFAULT '-infinity',
    wakeups      bigint NOT NULL DEFAULT 0,
    claims       bigint NOT NULL DEFAULT 0,
    failures     integer NOT NULL DEFAULT 0,
    needs_login  boolean NOT NULL DEFAULT false,
    last_error   text,
    synced_at    timestamptz
);
CREATE INDEX jobs_due ON jobs (due_at);

-- Apart from jobs, so that a webhook never waits for the lock of a long sync.
CREATE TABLE cursors (
    item_id text COLLATE "C" PRIMARY KEY,
    cursor  text NOT NULL
);

-- A removed row stays as a tombstone. One removed before it was ever seen has version 0 and no details.
CREATE TABLE transactions (
    amount         bigint,
    version        bigint NOT NULL,
    date           date,
    pending        boolean,
    removed        boolean NOT NULL DEFAULT false,
    account_id     text COLLATE "C",
    transaction_id text COLLATE "C",
    item_id        text COLLATE "C" NOT NULL,
    currency       text,
    category       text,
    name           text,
    PRIMARY KEY (account_id, transaction_id)
);

-- Events that are not yet known to be published.
CREATE TABLE outbox (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    amount         bigint NOT NULL,
    version        bigint NOT NULL,
    date           date NOT NULL,
    pending        boolean NOT NULL,
    type           text NOT NULL,
    account_id     text NOT NULL,
    transaction_id text NOT NULL,
    currency       text NOT NULL,
    category       text NOT NULL,
    name           text NOT NULL
);

CREATE TABLE rejected (
    digest  bytea PRIMARY KEY,
    seen_at timestamptz NOT NULL DEFAULT now(),
    source  text NOT NULL,
    reason  text NOT NULL,
    record  bytea NOT NULL
);

-- What each transaction now adds to a budget.
CREATE TABLE contributions (
    amount         bigint NOT NULL,
    version        bigint NOT NULL,
    month          date NOT NULL,
    account_id     text COLLATE "C",
    transaction_id text COLLATE "C",
    currency       text COLLATE "C" NOT NULL,
    category       text COLLATE "C" NOT NULL,
    PRIMARY KEY (account_id, transaction_id)
);

CREATE TABLE budgets (
    account_id text COLLATE "C",
    month      date,
    category   text COLLATE "C",
    currency   text COLLATE "C",
    total      numeric NOT NULL,
    PRIMARY KEY (account_id, month, category, currency)
);

-- Written by the product, read by the consumer.
CREATE TABLE budget_limits (
    account_id text COLLATE "C",
    category   text COLLATE "C",
    currency   text COLLATE "C",
    amount     bigint NOT NULL,
    PRIMARY KEY (account_id, category, currency)
);

CREATE TABLE alerts (
    account_id text COLLATE "C" NOT NULL,
    month      date NOT NULL,
    category   text COLLATE "C" NOT NULL,
    currency   text COLLATE "C" NOT NULL,
    budget     bigint NOT NULL,
    total      numeric NOT NULL,
    raised_at  timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT alerts_once UNIQUE (account_id, month, category, currency, budget)
);

CREATE TABLE offsets (
    topic       text COLLATE "C",
    partition   integer,
    next_offset bigint NOT NULL,
    PRIMARY KEY (topic, partition)
);
