-- +goose Up

-- Every address that has been pay_to or the treasury.
CREATE TABLE wallets (
    address       bytea PRIMARY KEY,
    -- Its transfers before this block are outside the ledger.
    first_block   bigint NOT NULL,
    -- The block at which it left the configuration; null while it is configured.
    retired_block bigint,
    -- Set once a retired wallet has no ledger balance. Its transfers after retired_block are then outside the ledger.
    closed        boolean NOT NULL DEFAULT false
);

-- Every address that has been a relayer. Its nonces below next_nonce are in the journal or in a history gap.
CREATE TABLE relayers (
    address    bytea PRIMARY KEY,
    next_nonce bigint NOT NULL DEFAULT 0
);

-- Block ranges in which this deployment may have made transfers that the database lacks, as after a restore.
CREATE TABLE history_gaps (
    from_block bigint NOT NULL,
    to_block   bigint NOT NULL,
    -- Until this chain time, a signature that the database lacks may still be included.
    hold_until bigint NOT NULL,
    PRIMARY KEY (from_block, to_block, hold_until)
);

-- The first block that no serving gateway has reconciled. Commands move next_block only, so this survives their use after a restore.
ALTER TABLE reconcile_cursor ADD checkpoint_block bigint;
UPDATE reconcile_cursor SET checkpoint_block = next_block;

-- Every price below the dust limit that a tool has had.
CREATE TABLE small_prices (amount bigint PRIMARY KEY);

-- Set for a transfer below the dust limit whose receipt shows that it may be a payment.
ALTER TABLE mismatches ADD maybe_payment boolean NOT NULL DEFAULT false;

-- The transfers of each withdrawal that had an idempotency key. requester is an agent's or a wallet's account name.
CREATE TABLE withdrawal_requests (
    requester       text COLLATE "C" NOT NULL,
    idempotency_key text COLLATE "C" NOT NULL,
    request_hash    bytea NOT NULL,
    payment_ids     uuid[] NOT NULL,
    PRIMARY KEY (requester, idempotency_key)
);

INSERT INTO wallets (address, first_block)
SELECT payee, 0 FROM payments WHERE kind IN ('call', 'deposit', 'inflow', 'own_transfer')
UNION
SELECT payer, 0 FROM payments WHERE kind IN ('refund', 'withdrawal', 'payout', 'goodwill', 'sweep', 'outflow', 'own_transfer');

INSERT INTO relayers (address) SELECT DISTINCT sender FROM relay_slots;

INSERT INTO small_prices SELECT DISTINCT amount FROM payments WHERE kind IN ('call', 'prepaid') AND amount < 10000;
