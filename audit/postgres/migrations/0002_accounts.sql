-- +goose Up

CREATE TABLE agents (
    id         text PRIMARY KEY,
    name       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE api_keys (
    id            text PRIMARY KEY,
    agent_id      text NOT NULL REFERENCES agents,
    hash          bytea NOT NULL UNIQUE,
    name          text NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT now(),
    revoked_at    timestamptz,
    expires_at    timestamptz,
    allowed_tools text[],
    max_spend     bigint,
    daily_limit   bigint,
    -- Kept only for a key with a budget. day is a date in UTC.
    spent         bigint NOT NULL DEFAULT 0,
    day           date,
    day_spent     bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 50);
CREATE INDEX api_keys_agent ON api_keys (agent_id);

ALTER TABLE payments
    -- The agent's or seller's ledger account that the payment funds or draws on.
    ADD account   text,
    ADD key_id    text,
    -- The number of a transfer among those from its account to its payee. Its nonce is made from this.
    ADD sequence  bigint,
    -- The part of money going out that its account could not cover, after a database restore.
    ADD shortfall bigint NOT NULL DEFAULT 0;
CREATE INDEX payments_funding ON payments (account) WHERE kind = 'deposit' OR sequence IS NOT NULL;
CREATE UNIQUE INDEX payments_sequence ON payments (account, payee, sequence) WHERE sequence IS NOT NULL AND state <> 'written_off';
CREATE INDEX payments_depositor ON payments (payer) WHERE kind = 'deposit';

-- Running totals of each agent, seller and wallet that pays per call. Only post_to_trail changes them.
CREATE TABLE accounts (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name      text COLLATE "C" NOT NULL UNIQUE,
    balance   bigint NOT NULL DEFAULT 0,
    -- Money in less money out, and calls less their credits. The balance must be their difference.
    funded    bigint NOT NULL DEFAULT 0,
    spend     bigint NOT NULL DEFAULT 0,
    calls     bigint NOT NULL DEFAULT 0,
    refunds   bigint NOT NULL DEFAULT 0,
    lines     bigint NOT NULL DEFAULT 0,
    -- The time of the latest line, which never goes back.
    at        timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);

-- Each line holds its account's totals after it, so the totals of any range are two lookups.
CREATE TABLE trail (
    account_id    bigint NOT NULL,
    at            timestamptz NOT NULL,
    line          bigint NOT NULL,
    amount        bigint NOT NULL,
    balance_after bigint NOT NULL CONSTRAINT no_overdraft CHECK (balance_after >= 0),
    funded        bigint NOT NULL,
    spend         bigint NOT NULL,
    calls         bigint NOT NULL,
    refunds       bigint NOT NULL,
    -- The most calls in any 60 minutes that have ended within this clock hour so far.
    hour_peak     bigint NOT NULL,
    payment_id    uuid NOT NULL,
    action        text NOT NULL,
    operation     text,
    PRIMARY KEY (account_id, at, line)
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON trail
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- What an agent has spent, or a seller has earned, on each tool.
CREATE TABLE usage (
    account   text COLLATE "C" NOT NULL,
    operation text COLLATE "C" NOT NULL,
    count     bigint NOT NULL,
    total     bigint NOT NULL,
    PRIMARY KEY (account, operation)
) WITH (fillfactor = 50);

CREATE TYPE posting AS (
    entry_id bigint, payment_id uuid, account text COLLATE "C", action text, operation text COLLATE "C", amount bigint,
    funded bigint, spend bigint, calls integer, refunds integer, key_id text, made_today boolean);

-- Balances, trails, usage and budgets follow from the entries here, in the same transaction, so no writer
-- can forget one. Accounts are locked in order, and the other rows only under their account's lock.
-- +goose StatementBegin
CREATE FUNCTION post_to_trail() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    today date := (now() AT TIME ZONE 'UTC')::date;
    postings posting[];
BEGIN
    postings := ARRAY(
        SELECT (e.id, p.id, side.account,
                CASE WHEN is_call AND sign < 0 THEN 'consumption'
                     WHEN side.account ^@ 'seller:' AND p.tool <> '' THEN CASE WHEN sign > 0 THEN 'earning' ELSE 'reversal' END
                     WHEN sign < 0 THEN 'withdrawal' WHEN p.kind = 'deposit' THEN 'deposit' ELSE 'credit' END,
                nullif(p.tool, ''), e.amount,
                -- A wallet funds each call as it makes it, so its balance stays zero.
                CASE WHEN NOT is_call THEN sign * e.amount WHEN side.account LIKE 'payer:%' THEN -sign * e.amount ELSE 0 END,
                CASE WHEN is_call THEN -sign * e.amount ELSE 0 END,
                (is_call AND sign < 0)::integer, (is_call AND sign > 0)::integer,
                p.key_id, (p.created_at AT TIME ZONE 'UTC')::date = today)::posting
        FROM added e JOIN payments p ON p.id = e.payment_id,
        LATERAL (VALUES
            (e.credit, 1, e.credit ^@ 'agent:' OR e.credit ^@ 'seller:'),
            (e.debit, -1, e.debit ^@ 'agent:' OR e.debit ^@ 'seller:'),
            ('payer:0x' || encode(p.payer, 'hex'), -1, p.kind = 'call' AND e.debit ^@ 'wallet:'),
            ('payer:0x' || encode(CASE WHEN p.kind = 'call' THEN p.payer ELSE p.payee END, 'hex'), 1, p.tool <> '' AND e.credit ^@ 'wallet:')
        ) AS side(account, sign, applies),
        LATERAL (SELECT p.tool <> '' AND NOT side.account ^@ 'seller:' AS is_call) c
        WHERE applies AND NOT (e.credit = 'revenue' AND e.debit = 'unearned'));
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
    -- The account's totals are those after its last posting, so each line takes off what came later.
    LATERAL (
        SELECT payment_id, action, operation, amount, count(*) OVER later - 1 AS lines, sum(funded) OVER later - funded AS funded,
            sum(spend) OVER later - spend AS spend, sum(calls) OVER later - calls AS calls, sum(refunds) OVER later - refunds AS refunds
        FROM unnest(own.postings) WINDOW later AS (ORDER BY entry_id DESC ROWS UNBOUNDED PRECEDING)) l;

    INSERT INTO usage AS u (account, operation, count, total)
    SELECT account, operation, sum(calls - refunds + (action = 'earning')::integer - (action = 'reversal')::integer), sum(spend + funded)
    FROM unnest(postings) WHERE operation IS NOT NULL AND NOT account ^@ 'payer:' GROUP BY account, operation
    ON CONFLICT (account, operation) DO UPDATE SET count = u.count + excluded.count, total = u.total + excluded.total;

    UPDATE api_keys k SET spent = k.spent + s.spend, day = greatest(k.day, today),
        day_spent = greatest(0, CASE WHEN k.day >= today THEN k.day_spent ELSE 0 END + s.spend_today)
    FROM (SELECT key_id, sum(spend) AS spend, sum(spend * made_today::integer) AS spend_today
          FROM unnest(postings) WHERE key_id IS NOT NULL AND spend <> 0 GROUP BY key_id) s
    WHERE k.id = s.key_id AND (k.max_spend IS NOT NULL OR k.daily_limit IS NOT NULL);
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER post_to_trail AFTER INSERT ON entries REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION post_to_trail();
