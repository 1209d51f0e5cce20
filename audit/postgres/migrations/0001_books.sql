-- +goose Up

-- One database keeps the books of one token on one chain, so no other table repeats the pair.
CREATE TABLE deployment (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    chain_id bigint NOT NULL,
    token    bytea NOT NULL
);

-- Every movement of USDC, in or out, from the moment that we know of it.
CREATE TABLE payments (
    id              uuid PRIMARY KEY,
    kind            text NOT NULL,
    state           text NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT now(),

    payer           bytea NOT NULL,
    payee           bytea NOT NULL,
    amount          bigint NOT NULL CHECK (amount > 0),
    nonce           bytea NOT NULL,
    valid_after     bigint NOT NULL DEFAULT 0,
    valid_before    bigint NOT NULL DEFAULT 0,
    signature       bytea,

    tool            text NOT NULL DEFAULT '',
    seller          bytea,
    seller_share    bigint NOT NULL DEFAULT 0 CHECK (seller_share BETWEEN 0 AND amount),
    memo            text COLLATE "C",
    idempotency_key text COLLATE "C",
    request_hash    bytea,
    refund_of       uuid,

    holder          bigint NOT NULL DEFAULT 0,
    lease_until     timestamptz NOT NULL DEFAULT now(),
    started         boolean NOT NULL DEFAULT false,
    answered        boolean NOT NULL DEFAULT false,

    -- The last block at which the authorization was seen unused; null until it may be public.
    seen_block      bigint,
    slot_id         bigint NOT NULL DEFAULT 0,
    sends           integer NOT NULL DEFAULT 0,
    settled_at      timestamptz,
    delivered_at    timestamptz,
    tx_hash         bytea,
    block_number    bigint,
    log_index       integer,
    confirmed       boolean NOT NULL DEFAULT false,

    reason          text NOT NULL DEFAULT '',
    cause           text NOT NULL DEFAULT '',
    -- When recovery must look at the row next; null once nothing remains to be done.
    due_at          timestamptz,

    UNIQUE (payer, nonce)
);
CREATE UNIQUE INDEX payments_memo ON payments (memo) WHERE memo IS NOT NULL;
CREATE UNIQUE INDEX payments_idempotency_key ON payments (payer, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE UNIQUE INDEX payments_refund_of ON payments (refund_of) WHERE refund_of IS NOT NULL;
CREATE INDEX payments_due ON payments (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX payments_unmined ON payments (payer) WHERE state = 'authorized' AND slot_id <> 0;
CREATE INDEX payments_block ON payments (block_number) WHERE block_number IS NOT NULL;

-- Answers kept for a retry.
CREATE TABLE results (
    payment_id      uuid PRIMARY KEY,
    failed          boolean NOT NULL,
    content_type    text NOT NULL,
    body            bytea NOT NULL,
    upstream_status integer NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX results_created ON results (created_at);

-- A row holds both sides of an entry, so it cannot fail to sum to zero.
CREATE TABLE entries (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    booked_at  timestamptz NOT NULL DEFAULT now(),
    payment_id uuid NOT NULL,
    debit      text NOT NULL,
    credit     text NOT NULL,
    amount     bigint NOT NULL CHECK (amount > 0)
);
CREATE INDEX entries_payment ON entries (payment_id);

-- A slot is one nonce of one relayer key. Its unique row is the fence between replicas.
CREATE TABLE relay_slots (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    sender     bytea NOT NULL,
    nonce      bigint NOT NULL,
    -- The hash of the contract code that the slot deploys, if it does.
    deploys    bytea UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    closed_at  timestamptz,
    -- The attempt that won, unless that was a filler or not ours at all.
    mined_hash bytea,
    UNIQUE (sender, nonce)
);
CREATE INDEX relay_slots_open ON relay_slots (id) WHERE closed_at IS NULL;

CREATE TABLE relay_attempts (
    slot_id    bigint NOT NULL REFERENCES relay_slots,
    number     integer NOT NULL,
    hash       bytea NOT NULL,
    signed     bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (slot_id, number)
);
CREATE INDEX relay_attempts_created ON relay_attempts (created_at);

CREATE TABLE gas_entries (
    tx_hash       bytea PRIMARY KEY,
    booked_at     timestamptz NOT NULL DEFAULT now(),
    sender        bytea NOT NULL,
    block_number  bigint NOT NULL,
    gas_used      bigint NOT NULL,
    execution_wei numeric NOT NULL,
    l1_wei        numeric NOT NULL
);

-- +goose StatementBegin
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only: book a correcting entry instead', TG_TABLE_NAME;
END $$;
-- +goose StatementEnd

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON entries
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON gas_entries
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Where the books begin on chain, and the first block that reconciliation has yet to read.
CREATE TABLE reconcile_cursor (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    first_block bigint NOT NULL,
    next_block  bigint NOT NULL
);

-- What the chain and the books disagree on, behind the cursor. With a payment_id it is booked
-- and not on chain. Without one it is on chain and not booked.
CREATE TABLE mismatches (
    block_number bigint NOT NULL,
    log_index    integer NOT NULL,
    tx_hash      bytea NOT NULL,
    payer        bytea NOT NULL,
    payee        bytea NOT NULL,
    amount       bigint NOT NULL,
    payment_id   uuid
);
CREATE UNIQUE INDEX mismatches_once ON mismatches (block_number, log_index, coalesce(payment_id::text, ''));
