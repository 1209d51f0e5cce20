-- +goose Up

-- What operators have done, each row committed together with its effect.
CREATE TABLE actions (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL DEFAULT now(),
    kind    text NOT NULL,
    target  text NOT NULL,
    reason  text NOT NULL,
    summary text NOT NULL,
    -- Set for an action whose repetition no state would show.
    once    bytea UNIQUE
);
CREATE INDEX actions_target ON actions (target);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON actions
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Blocked wallets and paused tools.
CREATE TABLE holds (
    kind   text NOT NULL,
    target text NOT NULL,
    reason text NOT NULL,
    at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (kind, target)
);

CREATE TABLE last_reconciliation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    at       timestamptz NOT NULL,
    report   jsonb NOT NULL
);

-- Money going out that is no longer signed for, and is written off once its last signature has expired.
ALTER TABLE payments ADD abandoned boolean NOT NULL DEFAULT false;
CREATE INDEX payments_sweeps ON payments (id) WHERE kind = 'sweep';
CREATE UNIQUE INDEX payments_one_open_sweep ON payments (kind) WHERE kind = 'sweep' AND state = 'authorized';

-- These hold finished payments only, so that a payment enters them once and not at each step.
-- A search finds the few others through payments_due.
CREATE INDEX payments_by_payer ON payments (payer, id) WHERE due_at IS NULL;
CREATE INDEX payments_by_tool ON payments (tool, id) WHERE due_at IS NULL;
CREATE INDEX payments_by_tx ON payments (tx_hash) WHERE due_at IS NULL AND tx_hash IS NOT NULL;
CREATE INDEX payments_by_state ON payments (state, id) WHERE due_at IS NULL AND state <> 'delivered';
CREATE INDEX payments_by_kind ON payments (kind, id) WHERE due_at IS NULL AND kind NOT IN ('call', 'prepaid');

CREATE INDEX entries_booked ON entries (booked_at);
CREATE INDEX gas_entries_booked ON gas_entries (booked_at);

-- The ledger summed by UTC day, up to rolled_up.until.
CREATE TABLE daily_totals (
    day      date PRIMARY KEY,
    revenue  bigint NOT NULL,
    calls    bigint NOT NULL,
    refunds  bigint NOT NULL,
    refunded bigint NOT NULL,
    gas_wei  numeric NOT NULL
);
CREATE TABLE rolled_up (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    until    timestamptz NOT NULL
);
INSERT INTO rolled_up (until) VALUES ('-infinity');
