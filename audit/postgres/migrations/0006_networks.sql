-- +goose Up

-- Replicas of schema version 5 keep running during a rolling update, so every statement of theirs must stay valid.
-- The tables are locked in the order in which their statements lock them.
LOCK TABLE payments, entries, relay_slots, gas_entries;

-- A constant default rewrites no table. A foreign key would make every claim lock the same row of networks.
-- (payer, nonce) stays unique across networks: version 5 names that key in ON CONFLICT, and another one would block payments while it is built.
ALTER TABLE payments
    ADD network_id      smallint NOT NULL DEFAULT 1,
    -- These two are set when the tool of an on-chain payment starts.
    ADD side_effects    boolean NOT NULL DEFAULT false,
    ADD simulated_block bigint;
ALTER TABLE entries
    ADD network_id smallint NOT NULL DEFAULT 1,
    -- An audit.Event. It is null in the entries that version 5 or earlier wrote.
    ADD event      text;

ALTER TABLE gas_entries ADD network_id smallint NOT NULL DEFAULT 1;
ALTER TABLE relay_slots
    ADD network_id smallint NOT NULL DEFAULT 1,
    DROP CONSTRAINT relay_slots_sender_nonce_key,
    DROP CONSTRAINT relay_slots_deploys_key;
-- network_id comes last, so that the lookups of version 5 use these indexes too.
CREATE UNIQUE INDEX relay_slots_nonce ON relay_slots (sender, nonce, network_id);
CREATE UNIQUE INDEX relay_slots_deploys ON relay_slots (deploys, network_id) WHERE deploys IS NOT NULL;

ALTER TABLE mismatches ADD network_id smallint NOT NULL DEFAULT 1;
DROP INDEX mismatches_once;
CREATE UNIQUE INDEX mismatches_once ON mismatches (block_number, log_index, coalesce(payment_id::text, ''), network_id);
ALTER TABLE history_gaps
    ADD network_id smallint NOT NULL DEFAULT 1,
    DROP CONSTRAINT history_gaps_pkey,
    ADD PRIMARY KEY (network_id, from_block, to_block, hold_until);
ALTER TABLE reconcile_cursor
    ADD network_id smallint NOT NULL DEFAULT 1,
    DROP CONSTRAINT reconcile_cursor_pkey,
    ADD PRIMARY KEY (network_id);
-- Version 5 reads and upserts by only_row, which is true for network 1 and null for any other.
ALTER TABLE last_reconciliation ADD network_id smallint NOT NULL DEFAULT 1, DROP CONSTRAINT last_reconciliation_pkey;
ALTER TABLE last_reconciliation ALTER only_row DROP NOT NULL, ADD PRIMARY KEY (network_id), ADD UNIQUE (only_row);
-- An address stays unique across networks, because version 5 names that key in ON CONFLICT.
ALTER TABLE wallets ADD network_id smallint NOT NULL DEFAULT 1;
ALTER TABLE relayers ADD network_id smallint NOT NULL DEFAULT 1;

-- Version 5 marks a blocked outbound transfer with a cause alone. The trigger stores the code for it.
UPDATE payments SET reason = 'blocked'
WHERE due_at IS NOT NULL AND state = 'authorized' AND cause <> '' AND kind IN ('refund', 'withdrawal', 'payout', 'goodwill', 'sweep');

-- +goose StatementBegin
CREATE FUNCTION set_blocked_code() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE payments SET reason = CASE WHEN cause = '' THEN '' ELSE 'blocked' END WHERE id = NEW.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- A BEFORE trigger would lock every updated row a second time.
CREATE TRIGGER set_blocked_code AFTER UPDATE OF cause ON payments FOR EACH ROW
    WHEN ((NEW.cause = '') <> (NEW.reason = '') AND NEW.kind = ANY ('{refund,withdrawal,payout,goodwill,sweep}'::text[]))
    EXECUTE FUNCTION set_blocked_code();

-- Version 5 deletes unsent and voided payments even if their tool has started. The authorization could then buy a second run.
-- +goose StatementBegin
CREATE FUNCTION skip_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER keep_started BEFORE DELETE ON payments FOR EACH ROW
    WHEN (OLD.started AND OLD.state IN ('authorized', 'voided')) EXECUTE FUNCTION skip_row();

-- The event of an entry that has none, or null if the entry belongs on no trail.
-- +goose StatementBegin
CREATE FUNCTION infer_entry_event(debit text, credit text, kind text, tool text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN CASE
        WHEN debit ^@ 'agent:' AND credit ^@ 'agent:' THEN 'deposit_reassigned'
        WHEN debit ^@ 'agent:' AND tool <> '' THEN 'prepaid_debited'
        WHEN debit ^@ 'seller:' AND tool <> '' THEN 'share_reversed'
        WHEN debit ^@ 'agent:' OR debit ^@ 'seller:' THEN 'account_debited'
        WHEN credit ^@ 'agent:' AND tool <> '' THEN 'prepaid_refunded'
        WHEN credit ^@ 'seller:' AND tool <> '' THEN 'share_earned'
        WHEN credit ^@ 'agent:' AND kind = 'deposit' THEN 'deposit_credited'
        WHEN credit ^@ 'agent:' OR credit ^@ 'seller:' THEN 'account_credited'
        WHEN debit ^@ 'wallet:' AND kind = 'call' THEN 'call_paid'
        WHEN credit ^@ 'wallet:' AND kind = 'call' THEN 'call_reversed'
        WHEN credit ^@ 'wallet:' AND tool <> '' THEN 'call_refunded'
    END;
END $$;
-- +goose StatementEnd

-- As in version 2, except that an entry's event selects its trail lines.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION post_to_trail() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    today date := (now() AT TIME ZONE 'UTC')::date;
    postings posting[];
BEGIN
    postings := ARRAY(
        -- funded and spend multiply the amount. A wallet funds each call as it makes it, so its balance stays zero.
        -- Without MATERIALIZED, a plan made for one entry would evaluate the list again for each entry of a group.
        WITH rule(event, side, action, funded, spend) AS MATERIALIZED (VALUES
            ('prepaid_debited',    'debit',  'consumption',  0,  1),
            ('prepaid_refunded',   'credit', 'credit',       0, -1),
            ('call_paid',          'payer',  'consumption',  1,  1),
            ('call_reversed',      'payer',  'credit',      -1, -1),
            ('call_refunded',      'payee',  'credit',      -1, -1),
            ('share_earned',       'credit', 'earning',      1,  0),
            ('share_reversed',     'debit',  'reversal',    -1,  0),
            ('deposit_credited',   'credit', 'deposit',      1,  0),
            ('deposit_reassigned', 'credit', 'deposit',      1,  0),
            ('deposit_reassigned', 'debit',  'withdrawal',  -1,  0),
            ('account_debited',    'debit',  'withdrawal',  -1,  0),
            ('account_credited',   'credit', 'credit',       1,  0))
        SELECT (e.id, e.payment_id,
                CASE rule.side WHEN 'debit' THEN e.debit WHEN 'credit' THEN e.credit
                    WHEN 'payer' THEN 'payer:0x' || encode(e.payer, 'hex') WHEN 'payee' THEN 'payer:0x' || encode(e.payee, 'hex') END,
                rule.action, nullif(e.tool, ''), e.amount, rule.funded * e.amount, rule.spend * e.amount,
                (rule.spend > 0)::integer, (rule.spend < 0)::integer, e.key_id, (e.created_at AT TIME ZONE 'UTC')::date = today)::posting
        FROM (
            SELECT e.id, e.payment_id, e.debit, e.credit, e.amount, p.payer, p.payee, p.tool, p.key_id, p.created_at,
                coalesce(e.event, infer_entry_event(e.debit, e.credit, p.kind, p.tool)) AS event
            FROM added e JOIN payments p ON p.id = e.payment_id
            -- Every delivered call has this event. It belongs on no trail, so the lookup of its payment is skipped.
            WHERE e.event IS DISTINCT FROM 'revenue_earned' OFFSET 0) e
        JOIN rule USING (event));
    IF cardinality(postings) = 0 THEN
        RETURN NULL;
    END IF;

    INSERT INTO accounts AS a (name, balance, funded, spend, calls, refunds, lines, at)
    SELECT account, sum(funded - spend), sum(funded), sum(spend), sum(calls), sum(refunds), count(*), clock_timestamp()
    FROM unnest(postings) GROUP BY account ORDER BY account
    ON CONFLICT (name) DO UPDATE SET balance = a.balance + excluded.balance, funded = a.funded + excluded.funded, spend = a.spend + excluded.spend,
        calls = a.calls + excluded.calls, refunds = a.refunds + excluded.refunds, lines = a.lines + excluded.lines, at = greatest(a.at, clock_timestamp());

    INSERT INTO trail (account_id, at, line, amount, balance_after, funded, spend, calls, refunds, hour_peak, payment_id, action, operation)
    SELECT a.id, a.at, a.lines - l.lines, l.amount, a.balance - l.funded + l.spend, a.funded - l.funded, a.spend - l.spend,
        a.calls - l.calls, a.refunds - l.refunds, a.hour_peak, l.payment_id, l.action, l.operation
    FROM (SELECT account, array_agg(p) AS postings FROM unnest(postings) p GROUP BY account) own,
    LATERAL (
        SELECT *, greatest(
            calls - coalesce((SELECT t.calls FROM trail t WHERE t.account_id = a.id AND t.at <= a.at - interval '1 hour' ORDER BY t.at DESC, t.line DESC LIMIT 1), 0),
            (SELECT t.hour_peak FROM trail t WHERE t.account_id = a.id AND t.at >= date_trunc('hour', a.at, 'UTC') ORDER BY t.at DESC, t.line DESC LIMIT 1)) AS hour_peak
        FROM accounts a WHERE a.name = own.account OFFSET 0) a,
    -- The account's totals are those after its last posting, so each line subtracts the later postings.
    LATERAL (
        SELECT payment_id, action, operation, amount, count(*) OVER later - 1 AS lines, sum(funded) OVER later - funded AS funded,
            sum(spend) OVER later - spend AS spend, sum(calls) OVER later - calls AS calls, sum(refunds) OVER later - refunds AS refunds
        FROM unnest(own.postings) WINDOW later AS (ORDER BY entry_id DESC ROWS UNBOUNDED PRECEDING)) l;

    -- A paying wallet, whose postings fund what they spend, has no usage.
    INSERT INTO usage AS u (account, operation, count, total)
    SELECT account, operation, sum(calls - refunds + (action = 'earning')::integer - (action = 'reversal')::integer), sum(spend + funded)
    FROM unnest(postings) WHERE operation IS NOT NULL AND funded <> spend GROUP BY account, operation
    ON CONFLICT (account, operation) DO UPDATE SET count = u.count + excluded.count, total = u.total + excluded.total;

    UPDATE api_keys k SET spent = k.spent + s.spend, day = greatest(k.day, today),
        day_spent = greatest(0, CASE WHEN k.day >= today THEN k.day_spent ELSE 0 END + s.spend_today)
    FROM (SELECT key_id, sum(spend) AS spend, sum(spend * made_today::integer) AS spend_today
          FROM unnest(postings) WHERE key_id IS NOT NULL AND spend <> 0 GROUP BY key_id) s
    WHERE k.id = s.key_id AND (k.max_spend IS NOT NULL OR k.daily_limit IS NOT NULL);
    RETURN NULL;
END $$;
-- +goose StatementEnd
