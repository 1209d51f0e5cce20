-- A database that Tollgate wrote at commit fcd31de (migrations 0001 to 0003), on the in-process dev chain with
-- generated keys. A test rig drove each kind of payment into each of its states through the public API and the
-- operator's actions, and then cut the gateway off while tools ran and transactions were pending.
-- The three API keys' hashes were then set to those of tg_fixture_owner, tg_fixture_limited and tg_fixture_revoked,
-- and the last was marked revoked. The rest is the output of: pg_dump --rows-per-insert=1000 --no-owner --no-privileges
-- Do not regenerate it: it stands for the databases of that release.

--
-- PostgreSQL database dump
--

\restrict W9GIVsbPCiU9ii4Jn3ZpreYj4Utg1zd0bTHQ1SO9VkMSICRWXcejaVfFQWfyMh3

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: posting; Type: TYPE; Schema: public; Owner: -
--

CREATE TYPE public.posting AS (
	entry_id bigint,
	payment_id uuid,
	account text COLLATE pg_catalog."C",
	action text,
	operation text COLLATE pg_catalog."C",
	amount bigint,
	funded bigint,
	spend bigint,
	calls integer,
	refunds integer,
	key_id text,
	made_today boolean
);


--
-- Name: river_job_state; Type: TYPE; Schema: public; Owner: -
--

CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);


--
-- Name: post_to_trail(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.post_to_trail() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


--
-- Name: refuse_change(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION '% is append-only: book a correcting entry instead', TG_TABLE_NAME;
END $$;


--
-- Name: river_job_state_in_bitmask(bit, public.river_job_state); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: accounts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.accounts (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    balance bigint DEFAULT 0 NOT NULL,
    funded bigint DEFAULT 0 NOT NULL,
    spend bigint DEFAULT 0 NOT NULL,
    calls bigint DEFAULT 0 NOT NULL,
    refunds bigint DEFAULT 0 NOT NULL,
    lines bigint DEFAULT 0 NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
)
WITH (fillfactor='50');


--
-- Name: accounts_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.accounts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.accounts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: actions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.actions (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    kind text NOT NULL,
    target text NOT NULL,
    reason text NOT NULL,
    summary text NOT NULL,
    once bytea
);


--
-- Name: actions_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.actions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.actions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: agents; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.agents (
    id text NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: api_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.api_keys (
    id text NOT NULL,
    agent_id text NOT NULL,
    hash bytea NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone,
    expires_at timestamp with time zone,
    allowed_tools text[],
    max_spend bigint,
    daily_limit bigint,
    spent bigint DEFAULT 0 NOT NULL,
    day date,
    day_spent bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='50');


--
-- Name: daily_totals; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.daily_totals (
    day date NOT NULL,
    revenue bigint NOT NULL,
    calls bigint NOT NULL,
    refunds bigint NOT NULL,
    refunded bigint NOT NULL,
    gas_wei numeric NOT NULL
);


--
-- Name: deployment; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deployment (
    only_row boolean DEFAULT true NOT NULL,
    chain_id bigint NOT NULL,
    token bytea NOT NULL,
    CONSTRAINT deployment_only_row_check CHECK (only_row)
);


--
-- Name: entries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.entries (
    id bigint NOT NULL,
    booked_at timestamp with time zone DEFAULT now() NOT NULL,
    payment_id uuid NOT NULL,
    debit text NOT NULL,
    credit text NOT NULL,
    amount bigint NOT NULL,
    CONSTRAINT entries_amount_check CHECK ((amount > 0))
);


--
-- Name: entries_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.entries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.entries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: gas_entries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.gas_entries (
    tx_hash bytea NOT NULL,
    booked_at timestamp with time zone DEFAULT now() NOT NULL,
    sender bytea NOT NULL,
    block_number bigint NOT NULL,
    gas_used bigint NOT NULL,
    execution_wei numeric NOT NULL,
    l1_wei numeric NOT NULL
);


--
-- Name: goose_db_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);


--
-- Name: goose_db_version_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: holds; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.holds (
    kind text NOT NULL,
    target text NOT NULL,
    reason text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: last_reconciliation; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.last_reconciliation (
    only_row boolean DEFAULT true NOT NULL,
    at timestamp with time zone NOT NULL,
    report jsonb NOT NULL,
    CONSTRAINT last_reconciliation_only_row_check CHECK (only_row)
);


--
-- Name: mismatches; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.mismatches (
    block_number bigint NOT NULL,
    log_index integer NOT NULL,
    tx_hash bytea NOT NULL,
    payer bytea NOT NULL,
    payee bytea NOT NULL,
    amount bigint NOT NULL,
    payment_id uuid
);


--
-- Name: payments; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.payments (
    id uuid NOT NULL,
    kind text NOT NULL,
    state text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payer bytea NOT NULL,
    payee bytea NOT NULL,
    amount bigint NOT NULL,
    nonce bytea NOT NULL,
    valid_after bigint DEFAULT 0 NOT NULL,
    valid_before bigint DEFAULT 0 NOT NULL,
    signature bytea,
    tool text DEFAULT ''::text NOT NULL,
    seller bytea,
    seller_share bigint DEFAULT 0 NOT NULL,
    memo text COLLATE pg_catalog."C",
    idempotency_key text COLLATE pg_catalog."C",
    request_hash bytea,
    refund_of uuid,
    holder bigint DEFAULT 0 NOT NULL,
    lease_until timestamp with time zone DEFAULT now() NOT NULL,
    started boolean DEFAULT false NOT NULL,
    answered boolean DEFAULT false NOT NULL,
    seen_block bigint,
    slot_id bigint DEFAULT 0 NOT NULL,
    sends integer DEFAULT 0 NOT NULL,
    settled_at timestamp with time zone,
    delivered_at timestamp with time zone,
    tx_hash bytea,
    block_number bigint,
    log_index integer,
    confirmed boolean DEFAULT false NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    cause text DEFAULT ''::text NOT NULL,
    due_at timestamp with time zone,
    account text,
    key_id text,
    sequence bigint,
    shortfall bigint DEFAULT 0 NOT NULL,
    abandoned boolean DEFAULT false NOT NULL,
    CONSTRAINT payments_amount_check CHECK ((amount > 0)),
    CONSTRAINT payments_check CHECK (((seller_share >= 0) AND (seller_share <= amount)))
);


--
-- Name: reconcile_cursor; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reconcile_cursor (
    only_row boolean DEFAULT true NOT NULL,
    first_block bigint NOT NULL,
    next_block bigint NOT NULL,
    CONSTRAINT reconcile_cursor_only_row_check CHECK (only_row)
);


--
-- Name: relay_attempts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.relay_attempts (
    slot_id bigint NOT NULL,
    number integer NOT NULL,
    hash bytea NOT NULL,
    signed bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: relay_slots; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.relay_slots (
    id bigint NOT NULL,
    sender bytea NOT NULL,
    nonce bigint NOT NULL,
    deploys bytea,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    closed_at timestamp with time zone,
    mined_hash bytea
);


--
-- Name: relay_slots_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.relay_slots ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.relay_slots_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: results; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.results (
    payment_id uuid NOT NULL,
    failed boolean NOT NULL,
    content_type text NOT NULL,
    body bytea NOT NULL,
    upstream_status integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: river_job; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);


--
-- Name: river_job_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: river_job_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;


--
-- Name: river_leader; Type: TABLE; Schema: public; Owner: -
--

CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);


--
-- Name: river_migration; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);


--
-- Name: river_notification; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);


--
-- Name: river_notification_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: river_notification_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;


--
-- Name: river_queue; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: rolled_up; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.rolled_up (
    only_row boolean DEFAULT true NOT NULL,
    until timestamp with time zone NOT NULL,
    CONSTRAINT rolled_up_only_row_check CHECK (only_row)
);


--
-- Name: trail; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trail (
    account_id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    line bigint NOT NULL,
    amount bigint NOT NULL,
    balance_after bigint NOT NULL,
    funded bigint NOT NULL,
    spend bigint NOT NULL,
    calls bigint NOT NULL,
    refunds bigint NOT NULL,
    hour_peak bigint NOT NULL,
    payment_id uuid NOT NULL,
    action text NOT NULL,
    operation text,
    CONSTRAINT no_overdraft CHECK ((balance_after >= 0))
);


--
-- Name: usage; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.usage (
    account text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL COLLATE pg_catalog."C",
    count bigint NOT NULL,
    total bigint NOT NULL
)
WITH (fillfactor='50');


--
-- Name: river_job id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);


--
-- Name: river_notification id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);


--
-- Data for Name: accounts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.accounts OVERRIDING SYSTEM VALUE VALUES
	(32, 'payer:0x56a9e4e625efaec27b57434596771ce31cb65fe4', 0, 50000, 50000, 1, 0, 1, '2027-01-08 11:24:03.359133+00'),
	(33, 'payer:0x934f4ace302a0fc4c702c7262ff720ae0acdcb19', 0, 9999, 9999, 1, 0, 1, '2027-01-08 11:24:03.4578+00'),
	(1, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 505002, 625000, 119998, 5, 1, 12, '2027-01-08 11:24:03.634192+00'),
	(36, 'payer:0x645fbb2c33d4b6781d11979ec733511fc6f28935', 0, 9999, 9999, 1, 0, 1, '2027-01-08 11:24:08.658355+00'),
	(4, 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, 8499, 0, 0, 0, 10, '2027-01-08 11:24:08.885116+00'),
	(3, 'payer:0xaba1baf5966e628d2a390bf5c7bd16c8baad31df', 0, 50000, 50000, 3, 2, 5, '2027-01-08 11:23:46.276704+00'),
	(18, 'payer:0x3597ecfe9af6ea7077b26435095fd12842fa8d60', 0, 0, 0, 1, 1, 2, '2027-01-08 11:23:47.566233+00'),
	(5, 'payer:0xfb836af93367e0a55492241df4347df8d9544006', 0, 59999, 59999, 2, 0, 2, '2027-01-08 11:23:52.506376+00'),
	(27, 'payer:0x9f83c70ea5c3d4eb2a7764d09543c487f350cc38', 0, 0, 0, 1, 1, 2, '2027-01-08 11:23:55.292501+00');


--
-- Data for Name: actions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.actions OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-08 11:23:44.566071+00', 'explain', '0x218a4a65e29b3e6699a710b8a83a237a5099e0b79b9fe692117e2d52b6bcae49', 'found by reconciliation', 'Book 0.70 USDC moved between our own wallets', NULL),
	(2, '2027-01-08 11:23:44.657826+00', 'explain', '0xfd03184a7b61f48a4e923f9be2b4db604f64e5d86b72764642e3b4d5b8e1fb3a', 'ticket B', 'Book 0.90 USDC from 0x1A5380B308eF736F88B2AaBd2F2CDA7Aff091241 to 0x360d85BDB96aEebf46F5DFaE5B75AcdcCaF953a7', '\x2cf46e8ec64d7d17371033e0122b0e64461c94ca64cb0f2843c9b624301b6ead'),
	(3, '2027-01-08 11:23:44.685219+00', 'explain', '0xcbff5daad46ecb3ee6da177a8b9db7cfce8dd2b262eab6184610119f2f7aafe2', 'ticket C', 'Book 0.02 USDC from 0x360d85BDB96aEebf46F5DFaE5B75AcdcCaF953a7 to 0xe9C84b457B02B7C40032DD8f1d969c841eCc7436', '\x400bad41cf9ada1a600565e18b58343a0a7772b305f35b9823b1d04178989746'),
	(4, '2027-01-08 11:23:45.890907+00', 'goodwill', 'pay_01a2f50a54d33d3b59fd9a7d65fa5f92', 'ticket D', 'Refund 0.009999 USDC to 0xABA1Baf5966e628d2A390bf5C7bD16c8BaAd31df, at our own cost', NULL),
	(5, '2027-01-08 11:23:45.89708+00', 'credit', 'agt_ypnnh2s7omoqralr7kq2qb6mmc', 'ticket E', 'Credit 0.025 USDC to agt_ypnnh2s7omoqralr7kq2qb6mmc, at our own cost', '\xba176f5b042d2b05982a4f18216236779126a0b45938959da492856fef4dd4e4'),
	(6, '2027-01-08 11:23:45.99488+00', 'sweep', '0x58d0fBBF4DaeD2547a4c954E0886ec55132776f3', 'ticket F', 'Send 0.03 USDC to 0x58d0fBBF4DaeD2547a4c954E0886ec55132776f3, leaving 1.440001 in the treasury against 0.691998 owed', '\x8a67bdeadd4125f503c711d3b145dc8137faed342d35251f093ce775fe294787'),
	(7, '2027-01-08 11:23:52.757739+00', 'goodwill', 'pay_01a2f50a55c02f478f0d9410ce41a06a', 'ticket G', 'Refund 0.05 USDC to 0xfb836aF93367e0A55492241df4347Df8d9544006, at our own cost', NULL),
	(8, '2027-01-08 11:23:52.884333+00', 'sweep', '0x58d0fBBF4DaeD2547a4c954E0886ec55132776f3', 'ticket H', 'Send 0.01 USDC to 0x58d0fBBF4DaeD2547a4c954E0886ec55132776f3, leaving 1.293005 in the treasury against 0.933499 owed', '\xac68df918faca8a83b358664f6c1a93e5fde6f0a696d01fd2080820c8a7458e3'),
	(9, '2027-01-08 11:23:53.03214+00', 'write_off', 'pay_01a2f50a654842c12e56b23dba4d684c', 'ticket I', 'Stop sending the refund of 0.10 USDC to 0xefA0020C7095751EBc5172Dc5188b77b3e7eCa6d, and write it off once its signature has expired, at 2027-01-08T11:34:24Z', NULL),
	(10, '2027-01-08 11:23:53.043473+00', 'write_off', 'pay_01a2f50a72edaf3e2ae16570368ec72c', 'ticket J', 'Stop sending the refund of 0.009999 USDC to 0xfb836aF93367e0A55492241df4347Df8d9544006, and write it off once its signature has expired, at 2027-01-08T11:34:24Z', NULL),
	(11, '2027-01-08 11:23:53.053278+00', 'write_off', 'pay_01a2f50a73d0e5aa380b5614ae7b84f3', 'ticket K', 'Stop sending the withdrawal of 0.10 USDC to 0xb42629723e461982Ab782CfC311dFe07f8895b84, and write it off once its signature has expired, at 2027-01-08T11:34:29Z', NULL),
	(12, '2027-01-08 11:23:53.061214+00', 'write_off', 'pay_01a2f50a74266a3912790c47a7747b5e', 'ticket L', 'Stop sending the payout of 0.008499 USDC to 0x9d1CeF9a03d67ff7e91EAFF9cE45d1713748e225, and write it off once its signature has expired, at 2027-01-08T11:34:29Z', NULL),
	(13, '2027-01-08 11:23:53.074703+00', 'write_off', 'pay_01a2f50a55c02f478f0d9410ce41a06a', 'ticket M', 'Stop sending the goodwill of 0.05 USDC to 0xfb836aF93367e0A55492241df4347Df8d9544006, and write it off once its signature has expired, at 2027-01-08T11:33:52Z', NULL),
	(14, '2027-01-08 11:23:53.091567+00', 'write_off', 'pay_01a2f50a74a5e702f237e4d74c948a01', 'ticket N', 'Stop sending the sweep of 0.01 USDC to 0x58d0fBBF4DaeD2547a4c954E0886ec55132776f3, and write it off once its signature has expired, at 2027-01-08T11:33:52Z', NULL),
	(15, '2027-01-08 11:24:03.76011+00', 'goodwill', 'pay_01a2f50a565d1fc0c2cc69ae4465aa0a', 'ticket O', 'Refund 0.05 USDC to 0xABA1Baf5966e628d2A390bf5C7bD16c8BaAd31df, at our own cost', NULL),
	(16, '2027-01-08 11:24:03.920498+00', 'sweep', '0x58d0fBBF4DaeD2547a4c954E0886ec55132776f3', 'ticket P', 'Send 0.01 USDC to 0x58d0fBBF4DaeD2547a4c954E0886ec55132776f3, leaving 1.293005 in the treasury against 0.8735 owed', '\x3e5f8f7548b13a7494c36dbc6a5726455be4f1a52d640fc31909facb9bfe5d8d'),
	(17, '2027-01-08 11:24:03.962616+00', 'block', '0xfb836aF93367e0A55492241df4347Df8d9544006', 'ticket Q', 'Refuse new payments from 0xfb836aF93367e0A55492241df4347Df8d9544006', NULL),
	(18, '2027-01-08 11:24:03.966795+00', 'pause', 'calculate_position_size', 'ticket R', 'Stop selling the tool calculate_position_size', NULL);


--
-- Data for Name: agents; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.agents VALUES
	('agt_ypnnh2s7omoqralr7kq2qb6mmc', 'test', '2027-01-08 11:23:43.983802+00');


--
-- Data for Name: api_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.api_keys VALUES
	('key_unrg6i4bmjv67hi7fqvojr4ov3', 'agt_ypnnh2s7omoqralr7kq2qb6mmc', '\xd3de67c25d7126978238112e71a5707f7fe25375ce123171f90ba5a89f90182f', 'first key', '2027-01-08 11:23:43.983802+00', NULL, NULL, NULL, NULL, NULL, 0, NULL, 0),
	('key_3fv4he3p52fdqi4dk5ch2ilhoc', 'agt_ypnnh2s7omoqralr7kq2qb6mmc', '\x47f5ff6248b7c60a5e3adb9682b27072cabc0a4f59edbb38d3965e410ccca011', 'limited', '2027-01-08 11:23:44.285801+00', NULL, NULL, '{dear}', 60000, 60000, 50000, '2027-01-08', 50000),
	('key_mgjrhhr6qdh3o3btznmkznviek', 'agt_ypnnh2s7omoqralr7kq2qb6mmc', '\xb989612897b592ce27c5039a58ce3d782409916cfad8d2cb40a45089dc090041', 'revoked', '2027-01-08 11:23:44.290045+00', '2027-01-08 11:24:09.446839+00', NULL, NULL, NULL, NULL, 0, NULL, 0);


--
-- Data for Name: daily_totals; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: deployment; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.deployment VALUES
	(true, 84532, '\x036cbd53842c5426634e7929541ec2318f3dcf7e');


--
-- Data for Name: entries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.entries OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-08 11:23:44.166976+00', '01a2f50a-520d-fd5e-1c8c-55ebaf519232', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'unearned', 800000),
	(2, '2027-01-08 11:23:44.222023+00', '01a2f50a-520d-fd5e-1c8c-55ebaf519232', 'unearned', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 800000),
	(3, '2027-01-08 11:23:44.566071+00', '01a2f50a-5431-9657-de80-0d5b462b62b8', 'wallet:0x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 700000),
	(4, '2027-01-08 11:23:44.657826+00', '01a2f50a-5491-cb56-d4d8-93c7d1dcda1b', 'wallet:0x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', 'external', 900000),
	(5, '2027-01-08 11:23:44.685219+00', '01a2f50a-54a8-36d4-ac9c-6f7aafaab88e', 'external', 'wallet:0x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', 20000),
	(6, '2027-01-08 11:23:44.813905+00', '01a2f50a-54d3-3d3b-59fd-9a7d65fa5f92', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'unearned', 9999),
	(7, '2027-01-08 11:23:44.908365+00', '01a2f50a-54d3-3d3b-59fd-9a7d65fa5f92', 'unearned', 'revenue', 1500),
	(8, '2027-01-08 11:23:44.908365+00', '01a2f50a-54d3-3d3b-59fd-9a7d65fa5f92', 'unearned', 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499),
	(9, '2027-01-08 11:23:45.068702+00', '01a2f50a-55c0-2f47-8f0d-9410ce41a06a', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'unearned', 50000),
	(10, '2027-01-08 11:23:45.082721+00', '01a2f50a-55c0-2f47-8f0d-9410ce41a06a', 'unearned', 'revenue', 50000),
	(11, '2027-01-08 11:23:45.167538+00', '01a2f50a-565d-1fc0-c2cc-69ae4465aa0a', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'unearned', 50000),
	(12, '2027-01-08 11:23:45.241551+00', '01a2f50a-565d-1fc0-c2cc-69ae4465aa0a', 'unearned', 'revenue', 50000),
	(13, '2027-01-08 11:23:45.370366+00', '01a2f50a-56e3-f991-74f5-2640fdfe86c0', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'unearned', 9999),
	(14, '2027-01-08 11:23:45.380293+00', '01a2f50a-56e3-f991-74f5-2640fdfe86c0', 'unearned', 'refunds_owed', 9999),
	(15, '2027-01-08 11:23:45.414829+00', '01a2f50a-577e-58eb-afec-6f3da0391b0a', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'unearned', 9999),
	(16, '2027-01-08 11:23:45.443442+00', '01a2f50a-577e-58eb-afec-6f3da0391b0a', 'unearned', 'revenue', 1500),
	(17, '2027-01-08 11:23:45.443442+00', '01a2f50a-577e-58eb-afec-6f3da0391b0a', 'unearned', 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499),
	(18, '2027-01-08 11:23:45.471773+00', '01a2f50a-57bf-af9b-f51f-b9179d84f9fd', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'unearned', 50000),
	(19, '2027-01-08 11:23:45.501366+00', '01a2f50a-57bf-af9b-f51f-b9179d84f9fd', 'unearned', 'revenue', 50000),
	(20, '2027-01-08 11:23:45.526898+00', '01a2f50a-57f2-e83c-3309-e60399524160', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'unearned', 9999),
	(21, '2027-01-08 11:23:45.570835+00', '01a2f50a-57f2-e83c-3309-e60399524160', 'unearned', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 9999),
	(22, '2027-01-08 11:23:45.649149+00', '01a2f50a-586e-7a7e-d0c6-ca17c0e30e46', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'outgoing', 100000),
	(23, '2027-01-08 11:23:45.842206+00', '01a2f50a-592d-5ccc-c32c-cef63b6aab80', 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 'outgoing', 16998),
	(24, '2027-01-08 11:23:45.871291+00', '01a2f50a-577e-2eff-e59b-4a7d6d7f67d1', 'refunds_owed', 'wallet:0x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', 9999),
	(25, '2027-01-08 11:23:45.890907+00', '01a2f50a-595b-b604-f78a-aca5a5fa7811', 'goodwill', 'outgoing', 9999),
	(26, '2027-01-08 11:23:45.89708+00', '01a2f50a-5968-438d-bec5-c79b9eddbc9b', 'goodwill', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 25000),
	(27, '2027-01-08 11:23:45.956938+00', '01a2f50a-586e-7a7e-d0c6-ca17c0e30e46', 'outgoing', 'wallet:0x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', 100000),
	(28, '2027-01-08 11:23:45.99488+00', '01a2f50a-59c7-7b9e-f579-2566fb3fa727', 'swept', 'outgoing', 30000),
	(29, '2027-01-08 11:23:46.263649+00', '01a2f50a-592d-5ccc-c32c-cef63b6aab80', 'outgoing', 'wallet:0x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', 16998),
	(30, '2027-01-08 11:23:46.274835+00', '01a2f50a-595b-b604-f78a-aca5a5fa7811', 'outgoing', 'wallet:0x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', 9999),
	(31, '2027-01-08 11:23:46.402578+00', '01a2f50a-59c7-7b9e-f579-2566fb3fa727', 'outgoing', 'wallet:0x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', 30000),
	(32, '2027-01-08 11:23:47.357603+00', '01a2f50a-5cea-a5d6-cd15-bd8d464b35c3', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'refunds_owed', 9999),
	(33, '2027-01-08 11:23:47.564681+00', '01a2f50a-5f32-3723-4d5c-34931bd49be8', 'refunds_owed', 'wallet:0x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', 9999),
	(34, '2027-01-08 11:23:48.476782+00', '01a2f50a-6174-522f-c7cf-8293de594562', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'refunds_owed', 100000),
	(35, '2027-01-08 11:23:48.773086+00', '01a2f50a-6391-544d-e70a-a68854aefc15', 'refunds_owed', 'wallet:0x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', 100000),
	(36, '2027-01-08 11:23:48.829658+00', '01a2f50a-64cf-3347-5b6c-06aa3c74b4c4', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'unearned', 9999),
	(37, '2027-01-08 11:23:48.860947+00', '01a2f50a-64cf-3347-5b6c-06aa3c74b4c4', 'unearned', 'revenue', 1500),
	(38, '2027-01-08 11:23:48.860947+00', '01a2f50a-64cf-3347-5b6c-06aa3c74b4c4', 'unearned', 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499),
	(39, '2027-01-08 11:23:49.544525+00', '01a2f50a-6548-42c1-2e56-b23dba4d684c', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'refunds_owed', 100000),
	(40, '2027-01-08 11:23:52.504821+00', '01a2f50a-72ed-af3e-2ae1-6570368ec72c', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'unearned', 9999),
	(41, '2027-01-08 11:23:52.618426+00', '01a2f50a-72ed-af3e-2ae1-6570368ec72c', 'unearned', 'refunds_owed', 9999),
	(42, '2027-01-08 11:23:52.657525+00', '01a2f50a-73d0-e5aa-380b-5614ae7b84f3', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'outgoing', 100000),
	(43, '2027-01-08 11:23:52.744058+00', '01a2f50a-7426-6a39-1279-0c47a7747b5e', 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 'outgoing', 8499),
	(44, '2027-01-08 11:23:52.757739+00', '01a2f50a-7435-1c47-f939-68f318a35835', 'goodwill', 'outgoing', 50000),
	(45, '2027-01-08 11:23:52.884333+00', '01a2f50a-74a5-e702-f237-e4d74c948a01', 'swept', 'outgoing', 10000),
	(46, '2027-01-08 11:23:53.180368+00', '01a2f50a-73b7-9cfa-e41e-7065d2820204', 'refunds_owed', 'unclaimed', 9999),
	(47, '2027-01-08 11:23:53.183311+00', '01a2f50a-73d0-e5aa-380b-5614ae7b84f3', 'outgoing', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 100000),
	(48, '2027-01-08 11:23:53.184215+00', '01a2f50a-7426-6a39-1279-0c47a7747b5e', 'outgoing', 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499),
	(49, '2027-01-08 11:23:53.186169+00', '01a2f50a-74a5-e702-f237-e4d74c948a01', 'outgoing', 'swept', 10000),
	(50, '2027-01-08 11:23:53.20312+00', '01a2f50a-67b5-5718-dfd7-b7c493f58341', 'refunds_owed', 'unclaimed', 100000),
	(51, '2027-01-08 11:23:53.23156+00', '01a2f50a-7435-1c47-f939-68f318a35835', 'outgoing', 'goodwill', 50000),
	(52, '2027-01-08 11:23:54.473787+00', '01a2f50a-7a6a-52ca-ebc1-9dbf4f21fc7d', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'unearned', 9999),
	(53, '2027-01-08 11:23:54.589762+00', '01a2f50a-7a6a-52ca-ebc1-9dbf4f21fc7d', 'unearned', 'revenue', 1500),
	(54, '2027-01-08 11:23:54.589762+00', '01a2f50a-7a6a-52ca-ebc1-9dbf4f21fc7d', 'unearned', 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499),
	(55, '2027-01-08 11:23:55.291326+00', '01a2f50a-7a6a-52ca-ebc1-9dbf4f21fc7d', 'losses', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 9999),
	(56, '2027-01-08 11:23:55.291326+00', '01a2f50a-7a6a-52ca-ebc1-9dbf4f21fc7d', 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 'losses', 8499),
	(57, '2027-01-08 11:23:55.403414+00', '01a2f50a-7e53-ae77-c877-26663f268840', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'unearned', 100000),
	(58, '2027-01-08 11:23:58.742817+00', '01a2f50a-7e53-ae77-c877-26663f268840', 'unearned', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 100000),
	(59, '2027-01-08 11:24:00.29884+00', '01a2f50a-8f49-c069-d453-12b9bcc1a635', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'refunds_owed', 100000),
	(60, '2027-01-08 11:24:03.242859+00', '01a2f50a-9d1c-a18b-05fc-66d08377bd1d', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'unearned', 50000),
	(61, '2027-01-08 11:24:03.358182+00', '01a2f50a-9d11-4558-2fd2-285bb929d053', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'unearned', 50000),
	(62, '2027-01-08 11:24:03.455342+00', '01a2f50a-9db3-44f9-10cc-8118b09a321d', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'unearned', 9999),
	(63, '2027-01-08 11:24:03.564845+00', '01a2f50a-9db3-44f9-10cc-8118b09a321d', 'unearned', 'refunds_owed', 9999),
	(64, '2027-01-08 11:24:03.633264+00', '01a2f50a-9eb0-3d2e-a859-59a7a2ba5018', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'outgoing', 100000),
	(65, '2027-01-08 11:24:03.71302+00', '01a2f50a-9ef6-1d3e-53a4-d88909d0edc7', 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 'outgoing', 8499),
	(66, '2027-01-08 11:24:03.76011+00', '01a2f50a-9f2e-6804-0f45-692208417f23', 'goodwill', 'outgoing', 50000),
	(67, '2027-01-08 11:24:03.920498+00', '01a2f50a-9fcb-51e6-3062-6d8addfff27c', 'swept', 'outgoing', 10000),
	(68, '2027-01-08 11:24:05.324345+00', '01a2f50a-a452-4a6c-c442-09cc7a9da762', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'unearned', 100000),
	(69, '2027-01-08 11:24:08.65202+00', '01a2f50a-b16d-27ef-dbba-6c5172907c42', 'wallet:0x2d43a81e8015890f308db0dfa4df609176fd41c2', 'unearned', 9999),
	(70, '2027-01-08 11:24:08.882903+00', '01a2f50a-b16d-27ef-dbba-6c5172907c42', 'unearned', 'revenue', 1500),
	(71, '2027-01-08 11:24:08.882903+00', '01a2f50a-b16d-27ef-dbba-6c5172907c42', 'unearned', 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499);


--
-- Data for Name: gas_entries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.gas_entries VALUES
	('\x248db026af68a5ab71ba585a2f464145e423a2bde29b132a9d771a4ff8198f91', '2027-01-08 11:23:43.711644+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 3, 1228605, 5344173742950, 0),
	('\xddbd773247201bc1c0fe51850177c3064239958b4bdfce4ed8e8565694f0a583', '2027-01-08 11:23:44.156106+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 7, 90642, 268868010846, 0),
	('\x6dcb930b72c077212cf0f5734cec6fbe6b38c5bc29760d4a3998edc9056a354c', '2027-01-08 11:23:44.81308+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 12, 73542, 147739038594, 0),
	('\xd0a29c9a99e13e90d4041effc19173880c6e6d425b8720be173656ff29d22b9b', '2027-01-08 11:23:45.070461+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 13, 73542, 138468995952, 0),
	('\x92a69aae0a0421c6a9725a8a47d3f48e8169f9c937afdf87527f7d7e38df0aa9', '2027-01-08 11:23:45.17086+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 14, 73542, 130357166268, 0),
	('\x28ccb2cbd917216ed06ee5cdfa606819c5a070fbea576edfff1d558da4df9d80', '2027-01-08 11:23:45.356289+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 15, 73542, 123258818886, 0),
	('\x89f1f1a06ebdee0fd7926717bc062f0b584cbe87622b690cf26e62b10f9852e9', '2027-01-08 11:23:45.606841+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 16, 73542, 117047314482, 0),
	('\x36bba581facf388e1a086a4f502cea1ede93794901d088457c75ade0ce6f296a', '2027-01-08 11:23:45.806817+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 17, 73554, 111630037194, 0),
	('\x8185fa193d9dfcb12ac66b1205d2abce34cab955b630205a2e834fafc17fd858', '2027-01-08 11:23:46.121453+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 18, 73542, 106855496412, 0),
	('\x1c334e378cdc7f2a210d7593bb44801e24bfee9a8d2af1c3e2cd0e82e8467416', '2027-01-08 11:23:46.194819+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 19, 90642, 126571673022, 0),
	('\x5115c4f335d8ad26dc5afb5bec873cba393c4ba8d8518f13669fb47cb17f1e48', '2027-01-08 11:23:46.266294+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 20, 90642, 122083262466, 0),
	('\x566afb86da6ee43be55fa9fa3096ced65c9acf83de03d65ffdae52f5f737f3f9', '2027-01-08 11:23:46.686841+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 23, 63260, 77963395280, 0),
	('\x5d0e3d2bf4bf55cd9e648e9f95e04d75c5fdb278aad4d6dfea94a86b2c4c2e71', '2027-01-08 11:23:46.978822+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 26, 63248, 73098180272, 0),
	('\x254140413b35089be54249ce058cf4376a9114c9dbc6abb0dd8ed7579f2101f8', '2027-01-08 11:23:47.544502+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 29, 73542, 81216328326, 0),
	('\x69319af8a9c4fd10a3329041637a6ad21444c43e677c814690ae967a98f38803', '2027-01-08 11:23:47.799911+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 32, 63284, 67709070416, 0),
	('\x6a7ea4d8c1288bb5fe7f28d62cd4494921733eef7aa107d5d3d6a9aadcec7f5f', '2027-01-08 11:23:48.094793+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 35, 63272, 66236546288, 0),
	('\x54083d7f74eff41b03f81942d7044d5f3310b31aff46148ed26e474413ccf60e', '2027-01-08 11:23:48.693717+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 38, 73554, 75863301384, 0),
	('\xca4b56e4a2b3f45ce195628c9f91da5f112b7db37a67a3fa841c5213191106ae', '2027-01-08 11:23:49.202168+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 41, 63272, 64603179608, 0),
	('\x61e2a46ea2d7d4aa65ecd972385179a711d31e23f923996764631701f2cca1e3', '2027-01-08 11:23:52.510801+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 45, 73542, 74449287654, 0),
	('\xd2fbd85b08167c781468d02455ba297bc0d8ec555cd26c20cac6822c59de16d9', '2027-01-08 11:23:54.983706+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 60, 29882, 29931813294, 0),
	('\xd3c62c4f0b4816cac309202c96b9212693ad506532c8a32e571e3b75c48b25b4', '2027-01-08 11:23:58.912257+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 80, 29906, 29909558814, 0),
	('\xc4eadffb8d43cad8b3cca6ddcfa23df9f5b29d1e5d2bd79929c473ab7c64754d', '2027-01-08 11:24:00.007663+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 92, 63284, 63285708668, 0),
	('\x01ff79b5cbea4518c6ebf59e510ecc86c48e8a87b3dc5570ee8284290bfb3ffd', '2027-01-08 11:24:03.357552+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 96, 73530, 73531323540, 0),
	('\x382178a3fbf574ecd0b9d4c256ac3a3392470aedf27f7b7385a703fee50cc5ff', '2027-01-08 11:24:03.458878+00', '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 97, 73542, 73543176672, 0);


--
-- Data for Name: goose_db_version; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.goose_db_version VALUES
	(1, 0, true, '2027-01-08 11:23:42.610401'),
	(2, 1, true, '2027-01-08 11:23:42.644824'),
	(3, 2, true, '2027-01-08 11:23:42.856051'),
	(4, 3, true, '2027-01-08 11:23:42.977241');


--
-- Data for Name: holds; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.holds VALUES
	('block', '0xfb836aF93367e0A55492241df4347Df8d9544006', 'ticket Q', '2027-01-08 11:24:03.962616+00'),
	('pause', 'calculate_position_size', 'ticket R', '2027-01-08 11:24:03.966795+00');


--
-- Data for Name: last_reconciliation; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.last_reconciliation VALUES
	(true, '2027-01-08 11:24:06.461924+00', '{"at": "2027-01-08T11:24:06.457700739Z", "held": "1.903", "owed": "0.8735", "blocks": {"to": 100, "from": 38}, "in_transit": 0, "differences": [{"cause": "the books lack a transfer of 0.123456 from 0x94Bbc76Bc842612B445974838B5cb73568D751b6 to 0x2d43A81E8015890F308Db0Dfa4DF609176Fd41c2 in block 101", "fault": "unexplained_transfer", "transaction": "0x1f3f9d170187a6169d1079ce0944cc0701b70b513f9136c933b69758048433ac"}], "difference_count": 1, "transfers_checked": 6}');


--
-- Data for Name: mismatches; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.mismatches VALUES
	(101, 1, '\x1f3f9d170187a6169d1079ce0944cc0701b70b513f9136c933b69758048433ac', '\x94bbc76bc842612b445974838b5cb73568d751b6', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 123456, NULL);


--
-- Data for Name: payments; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.payments VALUES
	('01a2f50a-520d-fd5e-1c8c-55ebaf519232', 'deposit', 'delivered', '2027-01-08 11:23:44.022853+00', '\xb42629723e461982ab782cfc311dfe07f8895b84', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 800000, '\x608a58dac99b6ed6fe715e70d1d82186d08f66205e36830c58c602550fe695e6', 0, 1799411026, '\x5316a167c67dded9864eaff9ea0c4050fd9abfac6a714569a072af39c286e6532f0470c5f4dac4db333e1e1dcf6c73c858ec1ccb08e91d9e17aca7208fe1a8e91b', '', NULL, 0, 'XOS35PK3LBBON4LCKNJ7YXOQCF', NULL, '\x5ea980ebf786122fe8e9d0fa90f7c3b0e4ae5e02958d689069d211b697b08a75', NULL, 1545933823893879021, '2027-01-08 11:23:44.222023+00', true, true, 6, 2, 1, '2027-01-08 11:23:44.166976+00', '2027-01-08 11:23:44.222023+00', '\xddbd773247201bc1c0fe51850177c3064239958b4bdfce4ed8e8565694f0a583', 7, 1, true, '', '', NULL, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', NULL, NULL, 0, false),
	('01a2f50a-5431-9657-de80-0d5b462b62b8', 'own_transfer', 'settled', '2027-01-08 11:23:44.566071+00', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', 700000, '\x8c48a5b3ee5ed99a3fef62b16a5db8df4efed969c091062e5af86ff76f6247ba', 0, 0, NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, '2027-01-08 11:23:44.566071+00', false, false, NULL, 0, 0, '2027-01-08 11:23:44.566071+00', NULL, '\x218a4a65e29b3e6699a710b8a83a237a5099e0b79b9fe692117e2d52b6bcae49', 8, 1, true, '', 'found by reconciliation', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-5491-cb56-d4d8-93c7d1dcda1b', 'inflow', 'settled', '2027-01-08 11:23:44.657826+00', '\x1a5380b308ef736f88b2aabd2f2cda7aff091241', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', 900000, '\xac1eb791689c7fd07fdea975798f782cf836c08ed08416ab1906fd6dfcb84bfc', 0, 0, NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, '2027-01-08 11:23:44.657826+00', false, false, NULL, 0, 0, '2027-01-08 11:23:44.657826+00', NULL, '\xfd03184a7b61f48a4e923f9be2b4db604f64e5d86b72764642e3b4d5b8e1fb3a', 10, 1, true, '', 'ticket B', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-54a8-36d4-ac9c-6f7aafaab88e', 'outflow', 'settled', '2027-01-08 11:23:44.685219+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\xe9c84b457b02b7c40032dd8f1d969c841ecc7436', 20000, '\x8286a424da327a4138f5b466173180026ebbe175ddf9b1d50dea35a5a30e55f2', 0, 0, NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, '2027-01-08 11:23:44.685219+00', false, false, NULL, 0, 0, '2027-01-08 11:23:44.685219+00', NULL, '\xcbff5daad46ecb3ee6da177a8b9db7cfce8dd2b262eab6184610119f2f7aafe2', 11, 1, true, '', 'ticket C', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-54d3-3d3b-59fd-9a7d65fa5f92', 'call', 'delivered', '2027-01-08 11:23:44.731621+00', '\xaba1baf5966e628d2a390bf5c7bd16c8baad31df', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 9999, '\x2fdb7e6a0874da8f61fecfa74096fae19ddc0beb06066c101597e294ea46c2e8', 0, 1799411031, '\x8f1b1ddb2df59c6107cff78a6b577976ca8941bcbaafedf2752fc80389cccaf33c6e171a7ffa4ebd828fff0879cc4324629e41c1c2c2657d6dc285f211f2ec2e1c', 'echo', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, 'UJM6A372NZKZU7KZIXXK36KXBD', 'fixture-paid-call', '\xc3c8b51340cb216bfb1cf07fc45b39f3588e82cea264d7cd23371daded1a8bb1', NULL, 7725205313567770147, '2027-01-08 11:23:44.908365+00', true, true, 11, 3, 1, '2027-01-08 11:23:44.813905+00', '2027-01-08 11:23:44.908365+00', '\x6dcb930b72c077212cf0f5734cec6fbe6b38c5bc29760d4a3998edc9056a354c', 12, 1, true, '', '', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-55c0-2f47-8f0d-9410ce41a06a', 'call', 'delivered', '2027-01-08 11:23:44.968819+00', '\xfb836af93367e0a55492241df4347df8d9544006', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 50000, '\x6986220cf3b11128b88b971aba2d687121cf78a911617ba4492ca3fbab9b4fdc', 0, 1799411032, '\xb70176388a8d1adf9defb6e90755ccec19e6531fb9595c10ec67da096f2cf767708dcae1c543ba8bed9f4f0fe8678ab0b34cd2b57624e4207c27b1fd50c70c401b', 'dear', NULL, 0, 'I7BSBBWL6Q2FGP7SLKCBJKLQGY', NULL, '\x5f6bec49bd32403bba889c437d7def6911720532d5638dd7689de109a74d01bd', NULL, 5146468348650239545, '2027-01-08 11:23:45.082721+00', true, true, 12, 4, 1, '2027-01-08 11:23:45.068702+00', '2027-01-08 11:23:45.082721+00', '\xd0a29c9a99e13e90d4041effc19173880c6e6d425b8720be173656ff29d22b9b', 13, 1, true, '', '', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-565d-1fc0-c2cc-69ae4465aa0a', 'call', 'delivered', '2027-01-08 11:23:45.118148+00', '\xaba1baf5966e628d2a390bf5c7bd16c8baad31df', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 50000, '\x1fcc630ab9d7ce5d0823b0d7e02c88a331d895d3aa8adfc88a42c2f9609956ed', 0, 1799411033, '\x278d9227044e54b2e51ff2acdcb5eb69a985d6e56a5ec8c9e70af1a32ad958d632aa9548543e0cf582b67c2b4f15829803df96f4221b9f1a095ac086d791d6f01b', 'dear', NULL, 0, 'KIWI7VT6I3Y7UFTLXK6BJUZRK7', NULL, '\x5f6bec49bd32403bba889c437d7def6911720532d5638dd7689de109a74d01bd', NULL, 1031463730693382185, '2027-01-08 11:23:45.241551+00', true, true, 13, 5, 1, '2027-01-08 11:23:45.167538+00', '2027-01-08 11:23:45.241551+00', '\x92a69aae0a0421c6a9725a8a47d3f48e8169f9c937afdf87527f7d7e38df0aa9', 14, 1, true, '', '', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-577e-58eb-afec-6f3da0391b0a', 'prepaid', 'delivered', '2027-01-08 11:23:45.414829+00', '\xd077f444074918cd1f1b40699c6431c5da5fbf95', '\x', 9999, '\x01a2f50a577e58ebafec6f3da0391b0a', 0, 0, NULL, 'echo', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, NULL, 'fixture-prepaid-call', '\xc3c8b51340cb216bfb1cf07fc45b39f3588e82cea264d7cd23371daded1a8bb1', NULL, 2586543557250664735, '2027-01-08 11:23:45.443442+00', true, true, NULL, 0, 0, '2027-01-08 11:23:45.414829+00', '2027-01-08 11:23:45.443442+00', NULL, NULL, NULL, true, '', '', NULL, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'key_unrg6i4bmjv67hi7fqvojr4ov3', NULL, 0, false),
	('01a2f50a-57bf-af9b-f51f-b9179d84f9fd', 'prepaid', 'delivered', '2027-01-08 11:23:45.471773+00', '\xd077f444074918cd1f1b40699c6431c5da5fbf95', '\x', 50000, '\x01a2f50a57bfaf9bf51fb9179d84f9fd', 0, 0, NULL, 'dear', NULL, 0, NULL, NULL, '\x0000000000000000000000000000000000000000000000000000000000000000', NULL, 5873668658399035741, '2027-01-08 11:23:45.501366+00', true, true, NULL, 0, 0, '2027-01-08 11:23:45.471773+00', '2027-01-08 11:23:45.501366+00', NULL, NULL, NULL, true, '', '', NULL, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'key_3fv4he3p52fdqi4dk5ch2ilhoc', NULL, 0, false),
	('01a2f50a-57f2-e83c-3309-e60399524160', 'prepaid', 'refunded', '2027-01-08 11:23:45.526898+00', '\xd077f444074918cd1f1b40699c6431c5da5fbf95', '\x', 9999, '\x01a2f50a57f2e83c3309e60399524160', 0, 0, NULL, 'echo', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, NULL, NULL, '\x0000000000000000000000000000000000000000000000000000000000000000', NULL, 7785652936332433843, '2027-01-08 11:23:45.570835+00', true, true, NULL, 0, 0, '2027-01-08 11:23:45.526898+00', NULL, NULL, NULL, NULL, true, '', 'the tool''s upstream answered 500', NULL, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'key_unrg6i4bmjv67hi7fqvojr4ov3', NULL, 0, false),
	('01a2f50a-577e-2eff-e59b-4a7d6d7f67d1', 'refund', 'settled', '2027-01-08 11:23:45.411112+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\xaba1baf5966e628d2a390bf5c7bd16c8baad31df', 9999, '\x245bfa28e3814b12c2f721685c2bd1dc1672dffee11a0703db0ff22e9da94a40', 0, 1799408034, '\x073bdba8bcc01ac927d3fdf9a5bc8e68f56c319e585474dd36d19dc1e5e029cf5ca1013d08f22f3391ba250f3264728c266b06ea18717a5cdbc3b9ab859f023a1c', 'echo', NULL, 0, NULL, NULL, NULL, '01a2f50a-56e3-f991-74f5-2640fdfe86c0', 0, '2027-01-08 11:23:45.411112+00', false, false, 15, 7, 1, '2027-01-08 11:23:45.871291+00', NULL, '\x89f1f1a06ebdee0fd7926717bc062f0b584cbe87622b690cf26e62b10f9852e9', 16, 1, true, '', '', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-56e3-f991-74f5-2640fdfe86c0', 'call', 'refunded', '2027-01-08 11:23:45.256956+00', '\xaba1baf5966e628d2a390bf5c7bd16c8baad31df', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 9999, '\xb93df8df914ef1dbc1ab30174c3849722bce304156929da7517b3bdede2c461e', 0, 1799411034, '\xb06feccbb2f9d40685a44abc84c039f2b149e05a31ea16d501daddaca10134db2af8496d165da7ac99dcaf50aa25f594b30c189568c44ce858aa03e4eebed59d1c', 'echo', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, 'MXMSOIR43BQ3NBZU2IAAJQIQ33', 'fixture-failed-call', '\x2bbe5fe7ca051d8f5bcd382fc3de5893690af88fcf475f6bec78c4ad58165bb3', NULL, 3590237447815789039, '2027-01-08 11:23:45.380293+00', true, true, 14, 6, 1, '2027-01-08 11:23:45.370366+00', NULL, '\x28ccb2cbd917216ed06ee5cdfa606819c5a070fbea576edfff1d558da4df9d80', 15, 1, true, '', 'the tool''s upstream answered 500', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-5968-438d-bec5-c79b9eddbc9b', 'credit', 'settled', '2027-01-08 11:23:45.89708+00', '\xd077f444074918cd1f1b40699c6431c5da5fbf95', '\x', 25000, '\x01a2f50a5968438dbec5c79b9eddbc9b', 0, 0, NULL, '', NULL, 0, NULL, NULL, NULL, NULL, 0, '2027-01-08 11:23:45.89708+00', false, false, NULL, 0, 0, '2027-01-08 11:23:45.89708+00', NULL, NULL, NULL, NULL, true, '', '', NULL, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', NULL, NULL, 0, false),
	('01a2f50a-586e-7a7e-d0c6-ca17c0e30e46', 'withdrawal', 'settled', '2027-01-08 11:23:45.649149+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\xb42629723e461982ab782cfc311dfe07f8895b84', 100000, '\xdaf479d35aae3133aaf91654e10db89cef6af5c840a76495d25bdcde763d3a56', 0, 1799408036, '\x0336c159b262f5588f4e586ca6e7e8cd2eb082d20a24018d60e29de158bf3963360d475cf1facf18022f553c261420a25ffa96a62152a952e5f528455c6b96af1c', '', NULL, 0, NULL, NULL, NULL, NULL, 0, '2027-01-08 11:23:45.649149+00', false, false, 16, 8, 1, '2027-01-08 11:23:45.956938+00', NULL, '\x36bba581facf388e1a086a4f502cea1ede93794901d088457c75ade0ce6f296a', 17, 1, true, '', '', NULL, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', NULL, 0, 0, false),
	('01a2f50a-592d-5ccc-c32c-cef63b6aab80', 'payout', 'settled', '2027-01-08 11:23:45.842206+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 16998, '\x21ee1cf02dfda11d7ffa64a4bf06fb8950f91f8e7c2aa90fe6b19a28b96cb110', 0, 1799408037, '\xc4c2ab7675cf7f6eb1f9a31c92b9e2e48b7cd51fd1f9c3e9e166547f20e87b4667b1eb39229225755fc937c60f142133719f0e8bd4aa991eb6d7b44d3537f1721c', '', NULL, 0, NULL, NULL, NULL, NULL, 0, '2027-01-08 11:23:45.842206+00', false, false, 17, 10, 1, '2027-01-08 11:23:46.263649+00', NULL, '\x1c334e378cdc7f2a210d7593bb44801e24bfee9a8d2af1c3e2cd0e82e8467416', 19, 1, true, '', '', NULL, 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', NULL, 0, 0, false),
	('01a2f50a-595b-b604-f78a-aca5a5fa7811', 'goodwill', 'settled', '2027-01-08 11:23:45.890907+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\xaba1baf5966e628d2a390bf5c7bd16c8baad31df', 9999, '\xd0d0efb3223d759aa3c78226b5fb339ac817104013b5f5e35aec6d957d1eb2db', 0, 1799408025, '\x5acc64ec942efe3e0513f09950ceaad5a7c45ac619abc78d996f40f5cd276c1a09897c676b15fe8a7b3d195f85e98751c33b8fb1c3e3462ba520cb441d5e299f1b', 'echo', NULL, 0, NULL, NULL, NULL, '01a2f50a-54d3-3d3b-59fd-9a7d65fa5f92', 0, '2027-01-08 11:23:45.890907+00', false, false, 17, 9, 1, '2027-01-08 11:23:46.274835+00', NULL, '\x8185fa193d9dfcb12ac66b1205d2abce34cab955b630205a2e834fafc17fd858', 18, 1, true, '', '', NULL, 'goodwill', NULL, NULL, 0, false),
	('01a2f50a-59c7-7b9e-f579-2566fb3fa727', 'sweep', 'settled', '2027-01-08 11:23:45.99488+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\x58d0fbbf4daed2547a4c954e0886ec55132776f3', 30000, '\x8a67bdeadd4125f503c711d3b145dc8137faed342d35251f093ce775fe294787', 0, 1799408025, '\x8a4402534cc7f47defba805198d47a8df60e87118198ac47613ecc8265279e4168667d713f91c2f54c1328c7a95368c8617c2398f21e77ce68c0d1d55fcfa79a1b', '', NULL, 0, NULL, NULL, NULL, NULL, 0, '2027-01-08 11:23:45.99488+00', false, false, 19, 11, 1, '2027-01-08 11:23:46.402578+00', NULL, '\x5115c4f335d8ad26dc5afb5bec873cba393c4ba8d8518f13669fb47cb17f1e48', 20, 1, true, '', '', NULL, 'swept', NULL, NULL, 0, false),
	('01a2f50a-64cf-3347-5b6c-06aa3c74b4c4', 'prepaid', 'delivered', '2027-01-08 11:23:48.829658+00', '\xd077f444074918cd1f1b40699c6431c5da5fbf95', '\x', 9999, '\x01a2f50a64cf33475b6c06aa3c74b4c4', 0, 0, NULL, 'echo', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, NULL, NULL, '\x0000000000000000000000000000000000000000000000000000000000000000', NULL, 625981184661700613, '2027-01-08 11:23:48.860947+00', true, true, NULL, 0, 0, '2027-01-08 11:23:48.829658+00', '2027-01-08 11:23:48.860947+00', NULL, NULL, NULL, true, '', '', NULL, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'key_unrg6i4bmjv67hi7fqvojr4ov3', NULL, 0, false),
	('01a2f50a-5f32-3723-4d5c-34931bd49be8', 'refund', 'settled', '2027-01-08 11:23:47.388449+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\x3597ecfe9af6ea7077b26435095fd12842fa8d60', 9999, '\x4a9294dae679fe660d0d9952f60c16ce71a04268b7d33f02af6946a88ddc1b17', 0, 1799408048, '\x394c50575ebdbbd1f7291184b00b39ce8d5a8bf6cc7e51cdacea2b54ce6d4b3b7890680bb32dbc5fae01a1fb420bb58bc968dbc826bcde0ffca8eb67374a961c1b', 'echo', NULL, 0, NULL, NULL, NULL, '01a2f50a-5cea-a5d6-cd15-bd8d464b35c3', 0, '2027-01-08 11:23:47.388449+00', false, false, 28, 14, 1, '2027-01-08 11:23:47.564681+00', NULL, '\x254140413b35089be54249ce058cf4376a9114c9dbc6abb0dd8ed7579f2101f8', 29, 1, true, '', '', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-5cea-a5d6-cd15-bd8d464b35c3', 'call', 'refunded', '2027-01-08 11:23:46.794436+00', '\x3597ecfe9af6ea7077b26435095fd12842fa8d60', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 9999, '\xc77bc1479d66af89b7eef3e3c20e56ff78535f2fffe690a4003a0baf1eafdff9', 0, 1799411044, '\xfdad76ee8cafc835d447d408292997c1fdd7b20e4c2408033cea7e12fa0070813a08f0097f228a1ec02cc00e49482a3742949246f891489c3cb6d3a0b25c1b5e1b', 'echo', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, 'FAFZARKFZMZOQR5W2LS4M2M6QM', NULL, '\xc3c8b51340cb216bfb1cf07fc45b39f3588e82cea264d7cd23371daded1a8bb1', NULL, 7141117113424362009, '2027-01-08 11:23:47.357603+00', false, false, 24, 13, 1, '2027-01-08 11:23:47.357603+00', NULL, '\x937c3fb57982c027a6b5d5a6b2e1d7a329815eb9c99a2f42ebcafb80bbe327e2', 28, 1, true, 'insufficient_funds', 'the money arrived after the payment had been reported failed', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-73b7-9cfa-e41e-7065d2820204', 'refund', 'written_off', '2027-01-08 11:23:52.636634+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\xfb836af93367e0a55492241df4347df8d9544006', 9999, '\xb96ef60c1896a13135c371d4a151a537a0eaae5b8c90867f9508863ade1d81b4', 0, 1799408064, '\x37d21c60dfbc605b9f0c8f210c202c6a350142d98a565b18df9cbca91b9e753c5d281bbd992691e3b8d70f88bac3b7756c01fa8e881aa7e847edc8ac21835a101b', 'echo', NULL, 0, NULL, NULL, NULL, '01a2f50a-72ed-af3e-2ae1-6570368ec72c', 0, '2027-01-08 11:23:52.636634+00', false, false, 49, 0, 0, NULL, NULL, NULL, NULL, NULL, false, '', 'the token has blacklisted the recipient', NULL, NULL, NULL, NULL, 0, true),
	('01a2f50a-73d0-e5aa-380b-5614ae7b84f3', 'withdrawal', 'written_off', '2027-01-08 11:23:52.657525+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\xb42629723e461982ab782cfc311dfe07f8895b84', 100000, '\x7b17d79d29ec2fd489e105c8a3de93bd60a5eac3384ce4ea349397ee21d267dd', 0, 1799408069, '\x062f61bd05463fac8a785447882fa91f0959db8af8dbbb89d7ca73220d1152301ee0f5743971673869f33307289c5337659beb61ca82dadf9922e0a24057ff311b', '', NULL, 0, NULL, NULL, NULL, NULL, 0, '2027-01-08 11:23:52.657525+00', false, false, 49, 0, 0, NULL, NULL, NULL, NULL, NULL, false, '', 'the token has blacklisted the recipient', NULL, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', NULL, 1, 0, true),
	('01a2f50a-604f-4f56-b65c-891408be314c', 'deposit', 'failed', '2027-01-08 11:23:47.670899+00', '\x5d2ded761a94795a7f773eca50834785f9c10668', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 100000, '\xd133ce543254d570e15da788542c1ea1c6b4b5791f5bee911d9f18376c71d969', 0, 1799411050, '\x4e20d623349d3c57874448de39dad6d7f82220a492dfd2b7bd6ac6a4d9d92ded1b7931e44e1d82c4f888a4b9cf2336bdd116898a3f4850d877d3ebbb190ad6671c', '', NULL, 0, 'TA6WYX4EPZIFAMFUK6TZFK7PWM', NULL, '\xfbeb65f856070fefb1f1efeda15de3888fa546addbd95884ac4a9bd8f44e09e6', NULL, 7052795733386687795, '2027-01-08 11:23:54.573961+00', false, false, 44, 15, 1, NULL, NULL, NULL, NULL, NULL, false, 'insufficient_funds', 'the transfer failed in a mined transaction: the payer has too little USDC', NULL, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', NULL, NULL, 0, false),
	('01a2f50a-5bc3-96d9-f348-a7ef27a52eb2', 'call', 'failed', '2027-01-08 11:23:46.50094+00', '\x87ce8087b820f19b10171f5e0fe688aa4cfdaf22', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 9999, '\xb0d9b8df490097e91cb276a650c7056b4363118c321682af6f6359aa3749669f', 0, 1799411041, '\xed697731b822d0fb73f851448f4eb59eb683f892f9a84ad60a5677938ce959fb1976b7c910bccd2eed5507abe16ef6e9de89e47b1f2bea372060900296793db91c', 'echo', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, 'WZSVYWEJFNDCLFJLUO5HA6JIWO', NULL, '\xc3c8b51340cb216bfb1cf07fc45b39f3588e82cea264d7cd23371daded1a8bb1', NULL, 1043820568922587937, '2027-01-08 11:23:54.573961+00', false, false, 44, 12, 1, NULL, NULL, NULL, NULL, NULL, false, 'insufficient_funds', 'the transfer failed in a mined transaction: the payer has too little USDC', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-6391-544d-e70a-a68854aefc15', 'refund', 'settled', '2027-01-08 11:23:48.505274+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\xa5da94dd0e9cec7f6d3757aab8906b4d816d482b', 100000, '\x97ebb7a27f8d97c7b4bab6cae31f4af598ea85268c7d9a8eb00799dc09ae5636', 0, 1799408057, '\x8e4136852fd69c4e043d1bbd7feab0c88ffb7b31f2db097a14d03b9d902e13260e3e4d69ef4948619df3a615aef11aa78f3d30ada015e4fc4daae7a2622d61821c', '', NULL, 0, NULL, NULL, NULL, '01a2f50a-6174-522f-c7cf-8293de594562', 0, '2027-01-08 11:23:48.505274+00', false, false, 37, 17, 1, '2027-01-08 11:23:48.773086+00', NULL, '\x54083d7f74eff41b03f81942d7044d5f3310b31aff46148ed26e474413ccf60e', 38, 1, true, '', '', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-6174-522f-c7cf-8293de594562', 'deposit', 'refunded', '2027-01-08 11:23:47.95641+00', '\xa5da94dd0e9cec7f6d3757aab8906b4d816d482b', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 100000, '\x5466f7c76dd21dc4992f2719c573b539b29ee63d8537e8ed98f7f5238361b7d4', 0, 1799411053, '\x11500269bdbbe4ea3ced6a9b572f55086b00d669b0bf767fdd175e7e3217c8a74a13a4bac5045af54e4287a8f5d3ff2c9b46ab9dfd0f12d2a0ddb5752efd31c51c', '', NULL, 0, 'KB6KHVNNWEHO3IOVCOMFTTT67C', NULL, '\xfbeb65f856070fefb1f1efeda15de3888fa546addbd95884ac4a9bd8f44e09e6', NULL, 8465546896313555685, '2027-01-08 11:23:48.476782+00', false, false, 33, 16, 1, '2027-01-08 11:23:48.476782+00', NULL, '\xa26ea52e4d36676410b6c5c8044b499dc944a02f09b596027596d8f6389398cc', 37, 1, true, 'insufficient_funds', 'the money arrived after the payment had been reported failed', NULL, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', NULL, NULL, 0, false),
	('01a2f50a-72ed-af3e-2ae1-6570368ec72c', 'call', 'written_off', '2027-01-08 11:23:52.441294+00', '\xfb836af93367e0a55492241df4347df8d9544006', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 9999, '\xcb76fb79b3c4ee0dc4c676c9e2e5d3d517622e1dcac54d91d1c7da3c09f7c94b', 0, 1799411064, '\x4e59b515c8ba661e159d7aec47c1a913d1ccd5890df1d2106670af3569fd52e149215cf464fb247aacfb495b26be07cdf240f6208fd1c863c577ddeea5b753401b', 'echo', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, 'JOURG5IUMUKB7HRDGYNONZB6NA', NULL, '\xd0cf6d86c31b2a01d26f4d1462c4d105594509aecce45e958fb7962f2b492fa4', NULL, 4335013331642405653, '2027-01-08 11:23:52.618426+00', true, true, 44, 19, 1, '2027-01-08 11:23:52.504821+00', NULL, '\x61e2a46ea2d7d4aa65ecd972385179a711d31e23f923996764631701f2cca1e3', 45, 1, true, '', 'the tool''s upstream answered 500', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-7426-6a39-1279-0c47a7747b5e', 'payout', 'written_off', '2027-01-08 11:23:52.744058+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, '\xb38fa91f6a6324481a9acee2ba9c7fb816aa87907c691d9173893d373e1f9189', 0, 1799408069, '\xef0e241ecde50890c0275bbd663ecb131c8825c18b96f6cc143eeeff36e30eb63344c111d02e4c4e9ea87e55f50abc545f4ce3867554612b987e0f32435842251c', '', NULL, 0, NULL, NULL, NULL, NULL, 0, '2027-01-08 11:23:52.744058+00', false, false, 49, 0, 0, NULL, NULL, NULL, NULL, NULL, false, '', 'the token has blacklisted the recipient', NULL, 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', NULL, 1, 0, true),
	('01a2f50a-67b5-5718-dfd7-b7c493f58341', 'refund', 'written_off', '2027-01-08 11:23:49.558971+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\xefa0020c7095751ebc5172dc5188b77b3e7eca6d', 100000, '\x133642e0862b93b4ebd2597cba7663435edc3624a9d4affa28e65509561d1b3d', 0, 1799408064, '\xfc7a6a514086688a82ba29b26f674643dfac1fa670f6d65df400c5529ae9bef065ee0e9f2f5f4afd6180688750a3705e43ffaef8d7ba7fb9fae20fe974d11bdf1c', '', NULL, 0, NULL, NULL, NULL, '01a2f50a-6548-42c1-2e56-b23dba4d684c', 0, '2027-01-08 11:23:49.558971+00', false, false, 49, 0, 0, NULL, NULL, NULL, NULL, NULL, false, '', 'the token has blacklisted the recipient', NULL, NULL, NULL, NULL, 0, true),
	('01a2f50a-6548-42c1-2e56-b23dba4d684c', 'deposit', 'written_off', '2027-01-08 11:23:48.941589+00', '\xefa0020c7095751ebc5172dc5188b77b3e7eca6d', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 100000, '\x5571633db0fd772e98e01fad092793b05db45c1a6fcf7578c76296cbded9a987', 0, 1799411059, '\x8e44a7022c6c619d2cf1c5e0466ec7aeff6f753853bf64d8a8e134a9092e8bdf7d0fa1ff1ccd5c19cbaa40c2ca89e0d6f54c873f247df0c31bd70034c8cf7d151b', '', NULL, 0, 'UY4IMESPIVBL7XZ7GZFXQSLLKJ', NULL, '\xfbeb65f856070fefb1f1efeda15de3888fa546addbd95884ac4a9bd8f44e09e6', NULL, 8228715754770961517, '2027-01-08 11:23:49.544525+00', false, false, 39, 18, 1, '2027-01-08 11:23:49.544525+00', NULL, '\xbb58c700218801dce79586767aff92fda5dd0bf36a4429e2942078226ce9769d', 43, 1, true, 'insufficient_funds', 'the money arrived after the payment had been reported failed', NULL, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', NULL, NULL, 0, false),
	('01a2f50a-74a5-e702-f237-e4d74c948a01', 'sweep', 'written_off', '2027-01-08 11:23:52.884333+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\x58d0fbbf4daed2547a4c954e0886ec55132776f3', 10000, '\xac68df918faca8a83b358664f6c1a93e5fde6f0a696d01fd2080820c8a7458e3', 0, 1799408032, '\x78fd0d3e55addff5b1a4b59973d7cccde2b859d8558b87af6a4f94c96f6496d9522ff6d3dbff1daf61746409f9f8751fe20526ff29f43a710aa54e83b0ba23d51b', '', NULL, 0, NULL, NULL, NULL, NULL, 0, '2027-01-08 11:23:52.884333+00', false, false, 49, 0, 0, NULL, NULL, NULL, NULL, NULL, false, '', 'the token has blacklisted the recipient', NULL, 'swept', NULL, NULL, 0, true),
	('01a2f50a-7435-1c47-f939-68f318a35835', 'goodwill', 'written_off', '2027-01-08 11:23:52.757739+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\xfb836af93367e0a55492241df4347df8d9544006', 50000, '\x2a01b78549fdb829e400d435c639f79747f90d99cfd42c0be92823f266a0b0c4', 0, 1799408032, '\xe80b560f07e62176b70f9ce1dcfa38e5ea2b4249c688e82038042508dade716756023853689b3a92dbbcecb906bfcacf99f8219a78eb6782cf15c41365ae11701c', 'dear', NULL, 0, NULL, NULL, NULL, '01a2f50a-55c0-2f47-8f0d-9410ce41a06a', 0, '2027-01-08 11:23:52.757739+00', false, false, 49, 0, 0, NULL, NULL, NULL, NULL, NULL, false, '', 'the token has blacklisted the recipient', NULL, 'goodwill', NULL, NULL, 0, true),
	('01a2f50a-7a6a-52ca-ebc1-9dbf4f21fc7d', 'call', 'reversed', '2027-01-08 11:23:54.356512+00', '\x9f83c70ea5c3d4eb2a7764d09543c487f350cc38', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 9999, '\x603c9cbab12749cac892e5317728590db8e9bca20302bdd76574c5b842d0941e', 0, 1799418271, '\x1737440faa88fdafd04397963245a4937655917cfced5b0966c4e2abbde841a904aaca6f00f54e68707f8ab6aba293ce7af3e67079ee217d2b519f11b77f4e181b', 'echo', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, 'JUIDHCPKVMXMPR4OUX32S64PDD', NULL, '\xc3c8b51340cb216bfb1cf07fc45b39f3588e82cea264d7cd23371daded1a8bb1', NULL, 6404399111967059401, '2027-01-08 11:23:55.291326+00', true, true, 52, 20, 1, '2027-01-08 11:23:54.473787+00', '2027-01-08 11:23:54.589762+00', '\xd2fbd85b08167c781468d02455ba297bc0d8ec555cd26c20cac6822c59de16d9', 53, 1, false, '', 'a reorg undid the transfer, and then the payer cancelled the authorization, or spent its nonce on other terms', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-7e53-ae77-c877-26663f268840', 'deposit', 'reversed', '2027-01-08 11:23:55.350817+00', '\x9f83c70ea5c3d4eb2a7764d09543c487f350cc38', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 100000, '\x875b3f9762de7fd32c6ae61c49950483c0af422d70be6e599be2d6de4d4a667b', 0, 1799418271, '\x6a8ea6d883a3e0f5ffc5c95b125183cc54b8c53824a1476d9f36d1d83cba846a48737e2899c0f94acae9c3097a0795a22694d8bbe2cbbdb3a96b2311dd28532c1c', '', NULL, 0, 'SCYWUT5GZ2PEKJ5BJ4SZ6FEHEQ', NULL, '\xfbeb65f856070fefb1f1efeda15de3888fa546addbd95884ac4a9bd8f44e09e6', NULL, 897177237957070309, '2027-01-08 11:23:58.742817+00', true, false, 73, 21, 1, '2027-01-08 11:23:55.403414+00', NULL, '\xd3c62c4f0b4816cac309202c96b9212693ad506532c8a32e571e3b75c48b25b4', 74, 1, false, '', 'a reorg undid the transfer, and then the payer cancelled the authorization, or spent its nonce on other terms', NULL, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', NULL, NULL, 0, false),
	('01a2f50a-8f49-c069-d453-12b9bcc1a635', 'deposit', 'refund_pending', '2027-01-08 11:23:59.698965+00', '\x21e23de19f333cf619073ea4a41f75abb9fa8216', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 100000, '\xd8b0d2aaff1be7ce03fea1defee1adc78139792ade3cd3e2363066df4b142ecf', 0, 1799418309, '\x06cc8703298b216c51b188c1ccbea8a4e4f6b0023e9805a6196b8d8de0d3eda55f7cd3b9b57ba4d8b899ec346b5fc20350303d3c83fe5bfff1222f7e917c5bfe1c', '', NULL, 0, 'EYBDPEXI375Z6NE6CFZUQYFYYQ', NULL, '\xfbeb65f856070fefb1f1efeda15de3888fa546addbd95884ac4a9bd8f44e09e6', NULL, 90266138479599555, '2027-01-08 11:24:00.29884+00', false, false, 90, 22, 1, '2027-01-08 11:24:00.29884+00', NULL, '\x5449ab4ac30f49e25fc9366b44cf935275b8ea4a2dc6666e3c40aba3b38a2784', 94, 1, true, 'insufficient_funds', 'the money arrived after the payment had been reported failed', NULL, 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', NULL, NULL, 0, false),
	('01a2f50a-9d1c-a18b-05fc-66d08377bd1d', 'prepaid', 'settled', '2027-01-08 11:24:03.242859+00', '\xd077f444074918cd1f1b40699c6431c5da5fbf95', '\x', 50000, '\x01a2f50a9d1ca18b05fc66d08377bd1d', 0, 0, NULL, 'dear', NULL, 0, NULL, NULL, '\x0000000000000000000000000000000000000000000000000000000000000000', NULL, 965171454284479249, '2027-01-08 11:26:04.442859+00', true, false, NULL, 0, 0, '2027-01-08 11:24:03.242859+00', NULL, NULL, NULL, NULL, true, '', '', '2027-01-08 11:26:04.442859+00', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'key_unrg6i4bmjv67hi7fqvojr4ov3', NULL, 0, false),
	('01a2f50a-9d11-4558-2fd2-285bb929d053', 'call', 'settled', '2027-01-08 11:24:03.227109+00', '\x56a9e4e625efaec27b57434596771ce31cb65fe4', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 50000, '\xa1355a2d54412b9d151d8dec016eb2e037f03cc43081ddad31b090eb654a78d0', 0, 1799418314, '\x8eb956da31d285d00cbda94daaa885743b3f41b6f13b4a40fd0ca02fc6e100dc2b8f537030f91fed33b9363db1891e11976facb524fda5c3794a45b05e707f2d1b', 'dear', NULL, 0, 'ZJV7HMRXPL5PEIZLM3GBHRM4IQ', NULL, '\xca34b8c6bfd763a4a660f6d829c5affde248c75fbbd830646565881d22b3527e', NULL, 7562375557532566001, '2027-01-08 11:26:04.558182+00', true, false, 95, 23, 1, '2027-01-08 11:24:03.358182+00', NULL, '\x01ff79b5cbea4518c6ebf59e510ecc86c48e8a87b3dc5570ee8284290bfb3ffd', 96, 1, true, '', '', '2027-01-08 11:26:04.558182+00', NULL, NULL, NULL, 0, false),
	('01a2f50a-9db3-44f9-10cc-8118b09a321d', 'call', 'refund_pending', '2027-01-08 11:24:03.383495+00', '\x934f4ace302a0fc4c702c7262ff720ae0acdcb19', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 9999, '\x4bef2a1d573988af62d52126836d8ee00bb96aa874f1188f7615916e60e5ede0', 0, 1799418315, '\xeff50ce494f08b65ede1941a9687f6157301a9b95cf1d9f89db330b5c7a9da9360659127de5eb0e21cd9225fa590bc483ceb7570b95b76e9748230a3c8660fe11c', 'echo', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, 'IQ5QLFBJBE6IJS3X6L5L2NXY7B', NULL, '\x2bbe5fe7ca051d8f5bcd382fc3de5893690af88fcf475f6bec78c4ad58165bb3', NULL, 3868560776562826427, '2027-01-08 11:24:03.564845+00', true, true, 96, 24, 1, '2027-01-08 11:24:03.455342+00', NULL, '\x382178a3fbf574ecd0b9d4c256ac3a3392470aedf27f7b7385a703fee50cc5ff', 97, 1, true, '', 'the tool''s upstream answered 500', NULL, NULL, NULL, NULL, 0, false),
	('01a2f50a-9ea1-6166-4bea-4b052800b5f4', 'refund', 'authorized', '2027-01-08 11:24:03.627963+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\x934f4ace302a0fc4c702c7262ff720ae0acdcb19', 9999, '\x484ffd242891b68f8bce530a2a6d9724a6c4558972ec2e1df333de9333c3d9ff', 0, 1799415318, '\x780fac1ea1de58bc66b25fb382a5e34f1e3f9430f7ca25caad1acfa3c0b54baa4b3e9323d5f156c088b92c8aa7adcbd9a7191e1b48212362ae52299d8651b5bb1b', 'echo', NULL, 0, NULL, NULL, NULL, '01a2f50a-9db3-44f9-10cc-8118b09a321d', 0, '2027-01-08 11:24:03.627963+00', false, false, 103, 0, 0, NULL, NULL, NULL, NULL, NULL, false, '', 'the token has blacklisted the recipient', '2027-01-08 11:24:10.025049+00', NULL, NULL, NULL, 0, false),
	('01a2f50a-9eb0-3d2e-a859-59a7a2ba5018', 'withdrawal', 'authorized', '2027-01-08 11:24:03.633264+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\xb42629723e461982ab782cfc311dfe07f8895b84', 100000, '\x4abb5d2a1f68540ae3aa7202a37d71e0e6d3b67b0a2a9b0b52a0479ff0029476', 0, 1799415318, '\xae0625bf8fc1934a995dd994d1ab55a96793e04f76d97031b510d79d3031cc4379ebaffb6d2f42424cb9955dc746e25dd2ff4b5ebb474ddacbee1782090b4c751b', '', NULL, 0, NULL, NULL, NULL, NULL, 0, '2027-01-08 11:24:03.633264+00', false, false, 103, 0, 0, NULL, NULL, NULL, NULL, NULL, false, '', 'the token has blacklisted the recipient', '2027-01-08 11:24:10.104127+00', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', NULL, 2, 0, false),
	('01a2f50a-91c3-a04c-8ed9-561fe389f637', 'refund', 'authorized', '2027-01-08 11:24:00.32685+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\x21e23de19f333cf619073ea4a41f75abb9fa8216', 100000, '\x25c04ca91608edae64f5c4c6e3199bc802158b046f2bf7f6cc6b87c44295ce5d', 0, 1799415314, '\x285896d9451e33e2a1e84dd60b7155352c544172010569056f31361879d30b4911233ccc628d96a7b02138e5d9cac1de0a6e972151e00b92def0b1835be2ff701c', '', NULL, 0, NULL, NULL, NULL, '01a2f50a-8f49-c069-d453-12b9bcc1a635', 0, '2027-01-08 11:24:00.32685+00', false, false, 102, 0, 0, NULL, NULL, NULL, NULL, NULL, false, '', 'the token has blacklisted the recipient', '2027-01-08 11:24:09.654839+00', NULL, NULL, NULL, 0, false),
	('01a2f50a-9f2e-6804-0f45-692208417f23', 'goodwill', 'authorized', '2027-01-08 11:24:03.76011+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\xaba1baf5966e628d2a390bf5c7bd16c8baad31df', 50000, '\xe458902bb4a985ccd2e736ddd86a623a6d241e7289b20dbb21267dd4e94ba167', 0, 1799415318, '\xf568820eeb9baf1a268c7becbb151a28398467a22dab1129e7a5185742b1cf0f189675b14ded72c14dd0430ab1f271ce9aec2a50352332e562d5196941ccf07a1c', 'dear', NULL, 0, NULL, NULL, NULL, '01a2f50a-565d-1fc0-c2cc-69ae4465aa0a', 0, '2027-01-08 11:24:03.76011+00', false, false, 102, 0, 0, NULL, NULL, NULL, NULL, NULL, false, '', 'the token has blacklisted the recipient', '2027-01-08 11:24:09.441098+00', 'goodwill', NULL, NULL, 0, false),
	('01a2f50a-9fcb-51e6-3062-6d8addfff27c', 'sweep', 'authorized', '2027-01-08 11:24:03.920498+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\x58d0fbbf4daed2547a4c954e0886ec55132776f3', 10000, '\x3e5f8f7548b13a7494c36dbc6a5726455be4f1a52d640fc31909facb9bfe5d8d', 0, 1799415318, '\x0376c06adeb1cb6cd0f934e4e890d4604783421b7cbae0d3af5059672cf2c6ac24e0aa5d4200c4ec3502f34d92b7516dbea22f1ae68742bc5de9906d620421dc1b', '', NULL, 0, NULL, NULL, NULL, NULL, 0, '2027-01-08 11:24:03.920498+00', false, false, 102, 0, 0, NULL, NULL, NULL, NULL, NULL, false, '', 'the token has blacklisted the recipient', '2027-01-08 11:24:09.489715+00', 'swept', NULL, NULL, 0, false),
	('01a2f50a-9ef6-1d3e-53a4-d88909d0edc7', 'payout', 'authorized', '2027-01-08 11:24:03.71302+00', '\x360d85bdb96aeebf46f5dfae5b75acdccaf953a7', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, '\xb1acf85fa51bd289d7afa10aea18303b411546b2fa9ed27ee227fb4f004f0eb6', 0, 1799415318, '\x5cbdbf1faa183c9006d41dab0d927ce6423354a85807a5f1eb573081d9b8e873313c2955a53d2de606e4fb3b009efc213b40daef3effb4b03f5c17bb244de68f1b', '', NULL, 0, NULL, NULL, NULL, NULL, 0, '2027-01-08 11:24:03.71302+00', false, false, 103, 0, 0, NULL, NULL, NULL, NULL, NULL, false, '', 'the token has blacklisted the recipient', '2027-01-08 11:24:09.768986+00', 'seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', NULL, 2, 0, false),
	('01a2f50a-b16d-27ef-dbba-6c5172907c42', 'call', 'delivered', '2027-01-08 11:24:08.439906+00', '\x645fbb2c33d4b6781d11979ec733511fc6f28935', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 9999, '\x462b708c81fde75bd35fd862498c991a22c83b35d6cd3f7b218f72bfd4c0d02a', 0, 1799418321, '\x4284671188ed4cd4b0439767514bc893a10ceaf75bea604672d271a3d929df97016218ee3cc8a1bc07781f564f7eaf2393a3957601c474c9a402abd07002f4fb1b', 'echo', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, 'FJKKDQ74AQQZCNT3XD5LP4VAPS', NULL, '\xc3c8b51340cb216bfb1cf07fc45b39f3588e82cea264d7cd23371daded1a8bb1', NULL, 4847190333685577629, '2027-01-08 11:24:08.882903+00', true, true, 102, 26, 1, '2027-01-08 11:24:08.65202+00', '2027-01-08 11:24:08.882903+00', '\x34cbb4ddc1281a28c3de1a1b315161ea37cdd539768e89997f539a1f6a2754d3', 103, 1, false, '', '', '2027-01-08 11:24:09.482903+00', NULL, NULL, NULL, 0, false),
	('01a2f50a-a452-4a6c-c442-09cc7a9da762', 'deposit', 'settled', '2027-01-08 11:24:05.087022+00', '\x645fbb2c33d4b6781d11979ec733511fc6f28935', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 100000, '\x6b07876d35e9723d8363e838d398e5ecab27bf519e18a9cd89f92c330839d737', 0, 1799418320, '\x135066cc164d8d8a157458a49040b99ad14149429bd018ab5a65f00efd9db6c27e67ff1c4e673b6f1af6f9d3ffc8ee6258a2658db2092743ebf4b3a33b6539b31c', '', NULL, 0, 'MCGAMCEXPGL4OOUICJIDW24FUB', NULL, '\xfbeb65f856070fefb1f1efeda15de3888fa546addbd95884ac4a9bd8f44e09e6', NULL, 195175787766317329, '2027-01-08 11:24:06.524345+00', true, false, 101, 25, 1, '2027-01-08 11:24:05.324345+00', NULL, '\x02fb9094d144d6da3c9a4e04a8dbddf2974ead9602f78c5d3b89440a2d011959', 102, 1, false, '', '', '2027-01-08 11:24:09.654839+00', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', NULL, NULL, 0, false),
	('01a2f50a-b40b-7e21-e944-c46c53b0f6e7', 'call', 'authorized', '2027-01-08 11:24:09.144351+00', '\x645fbb2c33d4b6781d11979ec733511fc6f28935', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 9999, '\xae2e645c8f2bf9838ae5af0cdd6a728c19d0553dae2644b68672f0bd883de51c', 0, 1799418322, '\xecceb671c787d38bc4cbb52673f5489dbb91e8ddd382a43ee54b900bd503c185300dd1761af690e3e5e6e8bbb3f935f72512fca6a0fe5f6714f7b6510254d1ae1c', 'echo', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, 'B4S7GB5KGDI5ARBKLYIEUMH7YI', NULL, '\xc3c8b51340cb216bfb1cf07fc45b39f3588e82cea264d7cd23371daded1a8bb1', NULL, 2411590823416333621, '2027-01-08 11:24:13.344351+00', false, false, 103, 27, 1, NULL, NULL, NULL, NULL, NULL, false, '', '', '2027-01-08 11:24:09.810921+00', NULL, NULL, NULL, 0, false),
	('01a2f50a-b474-3ac4-aa0a-ca84b462d039', 'deposit', 'authorized', '2027-01-08 11:24:09.207045+00', '\x56a9e4e625efaec27b57434596771ce31cb65fe4', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 100000, '\x9aba85ecd765fe8e7309cf65fbb8f240127eb3ff8d26ed3ea320c36cc7781b03', 0, 1799418322, '\xfb984150a99aaa999ca7d2edd335e87e661e224ed892d512d4b04be0214cf88d540b88127407974463fc87e80c59fb634597396463ac1a99c16d75031623a2ff1c', '', NULL, 0, '34EHEEIZLEY6I3N6B37VTVKIHG', NULL, '\xfbeb65f856070fefb1f1efeda15de3888fa546addbd95884ac4a9bd8f44e09e6', NULL, 2382637931078678107, '2027-01-08 11:24:13.407045+00', false, false, 103, 28, 1, NULL, NULL, NULL, NULL, NULL, false, '', '', '2027-01-08 11:24:09.875114+00', 'agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', NULL, NULL, 0, false),
	('01a2f50a-b503-426b-e370-95abb9fd1d89', 'call', 'authorized', '2027-01-08 11:24:09.347527+00', '\x9f83c70ea5c3d4eb2a7764d09543c487f350cc38', '\x2d43a81e8015890f308db0dfa4df609176fd41c2', 9999, '\x553c7f7cdafe2017ff266c50f9803e005ac5d16c305d4556955a24982683ae6f', 0, 1799418322, '\x5495822249f0b7a4e632ee4cf6384ac3e81ec07e1e3fdb90624c70f087d0861b5bee260c912ddfadfabbae5d79e9e098ebf041a13195068a138f2ebab51112191c', 'echo', '\x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 8499, 'JYBR36EUXY2ISPMOJXUZMN6VCL', NULL, '\xc3c8b51340cb216bfb1cf07fc45b39f3588e82cea264d7cd23371daded1a8bb1', NULL, 6945023609128394957, '2027-01-08 11:24:13.547527+00', false, false, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, false, '', '', '2027-01-08 11:24:13.547527+00', NULL, NULL, NULL, 0, false);


--
-- Data for Name: reconcile_cursor; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.reconcile_cursor VALUES
	(true, 3, 102);


--
-- Data for Name: relay_attempts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.relay_attempts VALUES
	(1, 1, '\x248db026af68a5ab71ba585a2f464145e423a2bde29b132a9d771a4ff8198f91', '\x02f915d783014a3480830f42408384157a8316e3608080b9157d60808060405234601557611563908161001a8239f35b5f80fdfe608060405260033611610010575f80fd5b5f3560e01c806319278d0a146100635780632f0e3a6c1461005e5780634836772a14610059578063bd61951d146100545763d17a9ad11461004f575f80fd5b610724565b6105b5565b6103c6565b610179565b346101025760407ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc3601126101025760043561009e81610106565b60243567ffffffffffffffff8111610102573660238201121561010257806004013567ffffffffffffffff8111610102573660248260061b84010111610102576100fe9260246100ef9301906108b5565b60409391935193849384610124565b0390f35b5f80fd5b73ffffffffffffffffffffffffffffffffffffffff81160361010257565b60809067ffffffffffffffff602093948160608401961683521683820152606060408201528451809452019201905f5b8181106101615750505090565b82511515845260209384019390920191600101610154565b346101025760407ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc360112610102576004356101b481610106565b73ffffffffffffffffffffffffffffffffffffffff602435916101d683610106565b16604051917f5c975abb000000000000000000000000000000000000000000000000000000008352602083600481855afa9081156102c65761026f935f926102cb575b506020919260405180809681947ffe575a870000000000000000000000000000000000000000000000000000000083526004830191909173ffffffffffffffffffffffffffffffffffffffff6020820193169052565b03915afa9182156102c6575f92610295575b506040805191151582529115156020820152f35b6102b891925060203d6020116102bf575b6102b08183610346565b81019061087e565b905f610281565b503d6102a6565b610896565b602092506102e590833d85116102bf576102b08183610346565b91610219565b9181601f840112156101025782359167ffffffffffffffff8311610102576020838186019501011161010257565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b90601f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0910116810190811067ffffffffffffffff82111761038757604052565b610319565b67ffffffffffffffff811161038757601f017fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe01660200190565b346101025760a07ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc3601126101025760043561040181610106565b60443567ffffffffffffffff8111610102576104219036906004016102eb565b909160643561042f81610106565b6084359267ffffffffffffffff841161010257366023850112156101025783600401359461045c8661038c565b9361046a6040519586610346565b8685523660248888010111610102575f6020886100fe9960246104999a01838a01378701015260243590610a15565b60405190151581529081906020820190565b9060407ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc830112610102576004356104e281610106565b916024359067ffffffffffffffff821161010257610502916004016102eb565b9091565b60809067ffffffffffffffff602093948160608401961683521683820152606060408201528451809452019201905f5b8181106105435750505090565b909192835180516009811015610588578267ffffffffffffffff6040602094606094600197528286820151168685015201511660408201520194019101919091610536565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52602160045260245ffd5b34610102576105da6105e96105e46105ee6105cf366104ab565b829691819693610ccf565b939094604b900490565b610b41565b610b61565b916105f7610bf1565b5f9462019e105b84841061065e575b50505011610636576100fe91815260405191829167ffffffffffffffff421667ffffffffffffffff431684610506565b7f2eef74f0000000000000000000000000000000000000000000000000000000005f5260045ffd5b8661067d61067461066e83610c38565b84610b54565b855a9786610f99565b81969196156106b65785856106ab6106a261069b6106b1979e610c50565b9d8d6108a1565b51945a90610c7d565b93611151565b6105fe565b505050610606565b919091602081528251928360208301525f5b84811061070e5750507fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f845f6040809697860101520116010190565b80602080928401015160408286010152016106d0565b346101025761073d610746604b61074b6105cf366104ab565b93909404610b41565b610c8a565b91610754610bf1565b935f945b83831061077857505003610636576100fe918152604051918291826106be565b909491816107869187610d1c565b909283156107a05760019160208288010153019490610758565b7f5dd42bb6000000000000000000000000000000000000000000000000000000005f5260045ffd5b67ffffffffffffffff81116103875760051b60200190565b906107ea826107c8565b6107f76040519182610346565b8281527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe061082582946107c8565b0190602036910137565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b919081101561086c5760061b0190565b61082f565b3561087b81610106565b90565b90816020910312610102575180151581036101025790565b6040513d5f823e3d90fd5b805182101561086c5760209160051b010190565b91906108c0826107e0565b9273ffffffffffffffffffffffffffffffffffffffff165f5b8381106108ff575050505067ffffffffffffffff43169167ffffffffffffffff42169190565b80602061091861091361097a94888861085c565b610871565b8161092484898961085c565b6040517fe94a010200000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff90931660048401520135602482015292839081906044820190565b0381865afa9182156102c6576001926109a6915f916109ac575b5061099f83896108a1565b9015159052565b016108d9565b6109c4915060203d81116102bf576102b08183610346565b5f610994565b9183606094601f927fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe094865260406020870152816040870152868601375f8582860101520116010190565b9294909193833b1580610af5575b610adb575b5050813b15610ad357602093610a9e5f94610a72604051938492898401967f1626ba7e000000000000000000000000000000000000000000000000000000008852602485016109ca565b037fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe08101835282610346565b5191620f4240fa7f1626ba7e000000000000000000000000000000000000000000000000000000005f511490601f3d11161690565b505050505f90565b815f9291836020819451930191620f4240f1505f80610a28565b5073ffffffffffffffffffffffffffffffffffffffff81161515610a23565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b9060018201809211610b4f57565b610b14565b91908201809211610b4f57565b90610b6b826107c8565b610b786040519182610346565b8281527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0610ba682946107c8565b015f5b818110610bb557505050565b60405190606082019180831067ffffffffffffffff841117610387576020926040525f81525f838201525f604082015282828601015201610ba9565b6040519060e0820182811067ffffffffffffffff821117610387576040525f60c0838281528260208201528260408201528260608201528260808201528260a08201520152565b906101908202918083046101901490151715610b4f57565b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff8114610b4f5760010190565b91908203918211610b4f57565b90610c948261038c565b610ca16040519182610346565b8281527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0610825829461038c565b9092919073ffffffffffffffffffffffffffffffffffffffff163b15610cf457820190565b7f79d93f49000000000000000000000000000000000000000000000000000000005f5260045ffd5b929192611770905f94833595602082019673ffffffffffffffffffffffffffffffffffffffff8160481c16885267ffffffffffffffff8160081c166060840152601f8601957f01000000000000000000000000000000000000000000000000000000000000008216610f84575b50853560808401908060d81c825260a085019164ffffffffff8260b01c1683527f08000000000000000000000000000000000000000000000000000000000000008416610f5f575b505050600a86013560c0840152602a860195610124907f0200000000000000000000000000000000000000000000000000000000000000831615610f395750506002863560f01c63cf092995855260e08086015280610100860152808289016101208701375f61012082870101527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f82011661010401970101975b7f040000000000000000000000000000000000000000000000000000000000000062ffff008360e01c1696603f88048801019216610eca575b505a1115610ebf5750915f809492601c82950192f190565b949550505050505f91565b9097803561ffff8160501c1692601c8987010190846016850183378b5a11610efb575b50505001601601965f610ea7565b9091929a50513b15610f16575b505f98905060168980610eed565b905f80846016959994825a9560601c87f1505a900380820391110294905f610f08565b6040606b929863e3ee160e8752606a8301355f1a60e08801526101008701370197610e6e565b60c082901c905260801c67ffffffffffffffff169052600695909501945f8080610dd1565b603391963560601c604085015201945f610d89565b93929091935f94833595602082019673ffffffffffffffffffffffffffffffffffffffff8160481c16885267ffffffffffffffff8160081c166060840152601f8601957f01000000000000000000000000000000000000000000000000000000000000008216610f845750853560808401908060d81c825260a085019164ffffffffff8260b01c1683527f08000000000000000000000000000000000000000000000000000000000000008416610f5f57505050600a86013560c0840152602a860195610124907f0200000000000000000000000000000000000000000000000000000000000000831615610f395750506002863560f01c63cf092995855260e08086015280610100860152808289016101208701375f61012082870101527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f82011661010401970101977f040000000000000000000000000000000000000000000000000000000000000062ffff008360e01c1696603f88048801019216610eca57505a1115610ebf5750915f809492601c82950192f190565b90816020910312610102575190565b60098210156105885752565b926111c9919294602061117a8188015173ffffffffffffffffffffffffffffffffffffffff1690565b6040517f70a0823100000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff909116600482015293849081906024820190565b038173ffffffffffffffffffffffffffffffffffffffff88165afa9283156102c6575f9361126c575b5067ffffffffffffffff1660208501525b67ffffffffffffffff8211156112595761123167ffffffffffffffff5b67ffffffffffffffff166040860152565b1561123d575b50505050565b6112509361124a926112ab565b90611145565b5f808080611237565b61123167ffffffffffffffff8316611220565b61120391935061129c67ffffffffffffffff9160203d6020116112a4575b6112948183610346565b810190611136565b9391506111f2565b503d61128a565b73ffffffffffffffffffffffffffffffffffffffff166020820161134160206112e8835173ffffffffffffffffffffffffffffffffffffffff1690565b60c08601516040517fe94a010200000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff9092166004830152602482015291829081906044820190565b0381865afa9081156102c6575f91611544575b5061153b576040517f5c975abb000000000000000000000000000000000000000000000000000000008152602081600481865afa9081156102c6575f9161151c575b506115135761141060206113c1604086015173ffffffffffffffffffffffffffffffffffffffff1690565b6040517ffe575a8700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff909116600482015291829081906024820190565b0381865afa9081156102c6575f916114f4575b506114eb57516040517ffe575a8700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff909116600482015290602090829060249082905afa9081156102c6575f916114cc575b506114c55760808101514211156114be5760a08101514210156114b75760600151116114b257600890565b600790565b5050600690565b5050600590565b5050600490565b6114e5915060203d6020116102bf576102b08183610346565b5f611487565b50505050600390565b61150d915060203d6020116102bf576102b08183610346565b5f611423565b50505050600290565b611535915060203d6020116102bf576102b08183610346565b5f611396565b50505050600190565b61155d915060203d6020116102bf576102b08183610346565b5f61135456c080a082bf20919fa3caaf5ca3c3ad6505d6ff7133fe3588fc3ef3e3f3ceabf46a2593a058d00173c7d0b6e51e9af36206aa564d33693d4f141325d2a8ebf452f5b20bd4', '2027-01-08 11:23:43.595273+00'),
	(2, 1, '\xddbd773247201bc1c0fe51850177c3064239958b4bdfce4ed8e8565694f0a583', '\x02f9019283014a3401830f424083757c7c8302267c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000b42629723e461982ab782cfc311dfe07f8895b840000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c200000000000000000000000000000000000000000000000000000000000c35000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40d552608a58dac99b6ed6fe715e70d1d82186d08f66205e36830c58c602550fe695e6000000000000000000000000000000000000000000000000000000000000001b5316a167c67dded9864eaff9ea0c4050fd9abfac6a714569a072af39c286e6532f0470c5f4dac4db333e1e1dcf6c73c858ec1ccb08e91d9e17aca7208fe1a8e9c001a01161fd39a0056db8f39b7f32913cf2a132276621e0cea06f994186ca6b05ecfba0483144e5de6726552f704f29f53e204fe9c13a9490252b816fdc2ff83ddeff0d', '2027-01-08 11:23:44.064756+00'),
	(3, 1, '\x6dcb930b72c077212cf0f5734cec6fbe6b38c5bc29760d4a3998edc9056a354c', '\x02f9019283014a3402830f4240833271928301df7c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000aba1baf5966e628d2a390bf5c7bd16c8baad31df0000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c2000000000000000000000000000000000000000000000000000000000000270f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40d5572fdb7e6a0874da8f61fecfa74096fae19ddc0beb06066c101597e294ea46c2e8000000000000000000000000000000000000000000000000000000000000001c8f1b1ddb2df59c6107cff78a6b577976ca8941bcbaafedf2752fc80389cccaf33c6e171a7ffa4ebd828fff0879cc4324629e41c1c2c2657d6dc285f211f2ec2ec080a0f1d24c809d4db56b331275dc3b393a7a04b2e741f4de99bad7c48d024bb58ed5a024e6f3795681ccfdcb2ed91b7d9ab66d5c7e3a69855d5ac93b81a290d40954f9', '2027-01-08 11:23:44.7893+00'),
	(4, 1, '\xd0a29c9a99e13e90d4041effc19173880c6e6d425b8720be173656ff29d22b9b', '\x02f9019283014a3403830f4240833271928301df7c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000fb836af93367e0a55492241df4347df8d95440060000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c2000000000000000000000000000000000000000000000000000000000000c3500000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40d5586986220cf3b11128b88b971aba2d687121cf78a911617ba4492ca3fbab9b4fdc000000000000000000000000000000000000000000000000000000000000001bb70176388a8d1adf9defb6e90755ccec19e6531fb9595c10ec67da096f2cf767708dcae1c543ba8bed9f4f0fe8678ab0b34cd2b57624e4207c27b1fd50c70c40c080a08ce2a223e8b93dab1e2a8cd2213b8a7544ed037681ca171bd1d5bae7d1aa9743a0512075e24559e20c341cc41f9e954591c00d6bcd14639194087bc1167616a399', '2027-01-08 11:23:45.014055+00'),
	(5, 1, '\x92a69aae0a0421c6a9725a8a47d3f48e8169f9c937afdf87527f7d7e38df0aa9', '\x02f9019283014a3404830f4240833271928301df7c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000aba1baf5966e628d2a390bf5c7bd16c8baad31df0000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c2000000000000000000000000000000000000000000000000000000000000c3500000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40d5591fcc630ab9d7ce5d0823b0d7e02c88a331d895d3aa8adfc88a42c2f9609956ed000000000000000000000000000000000000000000000000000000000000001b278d9227044e54b2e51ff2acdcb5eb69a985d6e56a5ec8c9e70af1a32ad958d632aa9548543e0cf582b67c2b4f15829803df96f4221b9f1a095ac086d791d6f0c080a0f286edc50eaf4d78342cf5c8aeea061c9c415134cf9ba0e37444b85f786bb3daa07c1b006948d89e4dd6dc967e7328ed8f023984b2bfc662c387faeaf2e7fa46dd', '2027-01-08 11:23:45.131677+00'),
	(6, 1, '\x28ccb2cbd917216ed06ee5cdfa606819c5a070fbea576edfff1d558da4df9d80', '\x02f9019283014a3405830f4240833271928301df7c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000aba1baf5966e628d2a390bf5c7bd16c8baad31df0000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c2000000000000000000000000000000000000000000000000000000000000270f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40d55ab93df8df914ef1dbc1ab30174c3849722bce304156929da7517b3bdede2c461e000000000000000000000000000000000000000000000000000000000000001cb06feccbb2f9d40685a44abc84c039f2b149e05a31ea16d501daddaca10134db2af8496d165da7ac99dcaf50aa25f594b30c189568c44ce858aa03e4eebed59dc080a02ac9ee87c1a6133dc623ecc659759d60ce08ce8df45399547f66b9d822f674fba010d6801ff80674df4f142ead6143875614f40155d70761fdafe2268c449b96bd', '2027-01-08 11:23:45.268029+00'),
	(7, 1, '\x89f1f1a06ebdee0fd7926717bc062f0b584cbe87622b690cf26e62b10f9852e9', '\x02f9019283014a3406830f42408323e3c28301df7c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000360d85bdb96aeebf46f5dfae5b75acdccaf953a7000000000000000000000000aba1baf5966e628d2a390bf5c7bd16c8baad31df000000000000000000000000000000000000000000000000000000000000270f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40c9a2245bfa28e3814b12c2f721685c2bd1dc1672dffee11a0703db0ff22e9da94a40000000000000000000000000000000000000000000000000000000000000001c073bdba8bcc01ac927d3fdf9a5bc8e68f56c319e585474dd36d19dc1e5e029cf5ca1013d08f22f3391ba250f3264728c266b06ea18717a5cdbc3b9ab859f023ac080a0f7ee9ff30859997a04aed274018108f8f2f8d6f3a5a460e657f38a350bad2ab1a0362286fee66f4f064348a2c6252e4be5a5f3e9057114fe4d5fb56d203fe75f9a', '2027-01-08 11:23:45.535832+00'),
	(8, 1, '\x36bba581facf388e1a086a4f502cea1ede93794901d088457c75ade0ce6f296a', '\x02f9019283014a3407830f424083214fe68301df8894036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000360d85bdb96aeebf46f5dfae5b75acdccaf953a7000000000000000000000000b42629723e461982ab782cfc311dfe07f8895b8400000000000000000000000000000000000000000000000000000000000186a00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40c9a4daf479d35aae3133aaf91654e10db89cef6af5c840a76495d25bdcde763d3a56000000000000000000000000000000000000000000000000000000000000001c0336c159b262f5588f4e586ca6e7e8cd2eb082d20a24018d60e29de158bf3963360d475cf1facf18022f553c261420a25ffa96a62152a952e5f528455c6b96afc001a0d67d4219daf8bcac042b217d8dea3a54c852adf8ade1f4b7a888f58fd079819da053ca0e334b5b503b12d97f8be9ca19d66461f9d4b378fc01869db4314cc5afa9', '2027-01-08 11:23:45.709414+00'),
	(9, 1, '\x8185fa193d9dfcb12ac66b1205d2abce34cab955b630205a2e834fafc17fd858', '\x02f9019283014a3408830f4240831f0e7a8301df7c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000360d85bdb96aeebf46f5dfae5b75acdccaf953a7000000000000000000000000aba1baf5966e628d2a390bf5c7bd16c8baad31df000000000000000000000000000000000000000000000000000000000000270f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40c999d0d0efb3223d759aa3c78226b5fb339ac817104013b5f5e35aec6d957d1eb2db000000000000000000000000000000000000000000000000000000000000001b5acc64ec942efe3e0513f09950ceaad5a7c45ac619abc78d996f40f5cd276c1a09897c676b15fe8a7b3d195f85e98751c33b8fb1c3e3462ba520cb441d5e299fc080a04ae0b5bb524820abcca565a31cce9b82fb1f201ae582fe9d4b0b027f0638729ea05e4b94c420c0e48daf4f98b197b726421f96c1fdcb1ec2daec557e220bc4353c', '2027-01-08 11:23:45.988356+00'),
	(10, 1, '\x1c334e378cdc7f2a210d7593bb44801e24bfee9a8d2af1c3e2cd0e82e8467416', '\x02f9019283014a3409830f4240831f0e7a8302267c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000360d85bdb96aeebf46f5dfae5b75acdccaf953a70000000000000000000000009d1cef9a03d67ff7e91eaff9ce45d1713748e22500000000000000000000000000000000000000000000000000000000000042660000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40c9a521ee1cf02dfda11d7ffa64a4bf06fb8950f91f8e7c2aa90fe6b19a28b96cb110000000000000000000000000000000000000000000000000000000000000001cc4c2ab7675cf7f6eb1f9a31c92b9e2e48b7cd51fd1f9c3e9e166547f20e87b4667b1eb39229225755fc937c60f142133719f0e8bd4aa991eb6d7b44d3537f172c001a06f30bcf0d0ccddce88ab23d00c7178e5e6ba2d98744dca05a71c11f5d96b65fda008e2a2d8943d5c0d8eac95eae9a20e9c9ca94c977197e5453c56580227b54bc8', '2027-01-08 11:23:46.071928+00'),
	(11, 1, '\x5115c4f335d8ad26dc5afb5bec873cba393c4ba8d8518f13669fb47cb17f1e48', '\x02f9019283014a340a830f4240831d15348302267c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000360d85bdb96aeebf46f5dfae5b75acdccaf953a700000000000000000000000058d0fbbf4daed2547a4c954e0886ec55132776f300000000000000000000000000000000000000000000000000000000000075300000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40c9998a67bdeadd4125f503c711d3b145dc8137faed342d35251f093ce775fe294787000000000000000000000000000000000000000000000000000000000000001b8a4402534cc7f47defba805198d47a8df60e87118198ac47613ecc8265279e4168667d713f91c2f54c1328c7a95368c8617c2398f21e77ce68c0d1d55fcfa79ac080a0aa89c3a90461c59ee6b5eb3391e7b210e8e6554ea9da14c36d742007330c16afa033103ba4998df574e68e3d722d6f5a485afd3f90f37683bbb1ce34991ac22c25', '2027-01-08 11:23:46.203413+00'),
	(12, 1, '\x566afb86da6ee43be55fa9fa3096ced65c9acf83de03d65ffdae52f5f737f3f9', '\x02f9019283014a340b830f42408319d8328301df7094036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e00000000000000000000000087ce8087b820f19b10171f5e0fe688aa4cfdaf220000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c2000000000000000000000000000000000000000000000000000000000000270f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40d561b0d9b8df490097e91cb276a650c7056b4363118c321682af6f6359aa3749669f000000000000000000000000000000000000000000000000000000000000001ced697731b822d0fb73f851448f4eb59eb683f892f9a84ad60a5677938ce959fb1976b7c910bccd2eed5507abe16ef6e9de89e47b1f2bea372060900296793db9c001a0f02ba30f2c601021afa635f26a9f85ac6ef11e13c24d779a2589f4e7f75871a7a02dc69a2adae819daba420dd67a90dd9c2604439a44541ccfd462dee7a6ed09e3', '2027-01-08 11:23:46.519495+00'),
	(13, 1, '\x5d0e3d2bf4bf55cd9e648e9f95e04d75c5fdb278aad4d6dfea94a86b2c4c2e71', '\x02f9019283014a340c830f424083165a188301df6494036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e0000000000000000000000003597ecfe9af6ea7077b26435095fd12842fa8d600000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c2000000000000000000000000000000000000000000000000000000000000270f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40d564c77bc1479d66af89b7eef3e3c20e56ff78535f2fffe690a4003a0baf1eafdff9000000000000000000000000000000000000000000000000000000000000001bfdad76ee8cafc835d447d408292997c1fdd7b20e4c2408033cea7e12fa0070813a08f0097f228a1ec02cc00e49482a3742949246f891489c3cb6d3a0b25c1b5ec080a08ed62c96eaa45bb155cc231928d4eb204ade8068d9ac270994062d7a86d7caa2a038dec57900c91356db33bb6e678db8d8ebd1bac4359f59c69b7b3270ab37a6af', '2027-01-08 11:23:46.823151+00'),
	(14, 1, '\x254140413b35089be54249ce058cf4376a9114c9dbc6abb0dd8ed7579f2101f8', '\x02f9019283014a340d830f42408312e5e88301df7c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000360d85bdb96aeebf46f5dfae5b75acdccaf953a70000000000000000000000003597ecfe9af6ea7077b26435095fd12842fa8d60000000000000000000000000000000000000000000000000000000000000270f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40c9b04a9294dae679fe660d0d9952f60c16ce71a04268b7d33f02af6946a88ddc1b17000000000000000000000000000000000000000000000000000000000000001b394c50575ebdbbd1f7291184b00b39ce8d5a8bf6cc7e51cdacea2b54ce6d4b3b7890680bb32dbc5fae01a1fb420bb58bc968dbc826bcde0ffca8eb67374a961cc001a04b782bbc2086727688e7216df943d823726b46ae548d65b03ec889da036a2543a02371c16e856d40cdc2d5effc2d7c07767734b82bee129c766d9c87d84c4f5126', '2027-01-08 11:23:47.430899+00'),
	(15, 1, '\x69319af8a9c4fd10a3329041637a6ad21444c43e677c814690ae967a98f38803', '\x02f9019283014a340e830f4240831271828301df8894036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e0000000000000000000000005d2ded761a94795a7f773eca50834785f9c106680000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c200000000000000000000000000000000000000000000000000000000000186a00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40d56ad133ce543254d570e15da788542c1ea1c6b4b5791f5bee911d9f18376c71d969000000000000000000000000000000000000000000000000000000000000001c4e20d623349d3c57874448de39dad6d7f82220a492dfd2b7bd6ac6a4d9d92ded1b7931e44e1d82c4f888a4b9cf2336bdd116898a3f4850d877d3ebbb190ad667c001a05abc27b079f2f8250e3f0cf66c3bf810c9ad917b8a91b04dbe6acf152614e84ba04c6e0f07c6d2575b610bd7475eaff60bf6559f763c5ec129bbf9d81045af5dda', '2027-01-08 11:23:47.694868+00'),
	(16, 1, '\x6a7ea4d8c1288bb5fe7f28d62cd4494921733eef7aa107d5d3d6a9aadcec7f5f', '\x02f9019283014a340f830f4240831164888301df7c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000a5da94dd0e9cec7f6d3757aab8906b4d816d482b0000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c200000000000000000000000000000000000000000000000000000000000186a00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40d56d5466f7c76dd21dc4992f2719c573b539b29ee63d8537e8ed98f7f5238361b7d4000000000000000000000000000000000000000000000000000000000000001c11500269bdbbe4ea3ced6a9b572f55086b00d669b0bf767fdd175e7e3217c8a74a13a4bac5045af54e4287a8f5d3ff2c9b46ab9dfd0f12d2a0ddb5752efd31c5c001a05b8d061f11471ed1666ec85ab551be89e847cd8c855e7845305737c91ed5d729a012e376118cc3d11f7f1e787c130b56ce20ade01297b7e6740f662ceb5f8a20b0', '2027-01-08 11:23:47.974428+00'),
	(17, 1, '\x54083d7f74eff41b03f81942d7044d5f3310b31aff46148ed26e474413ccf60e', '\x02f9019283014a3410830f424083105a8c8301df8894036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000360d85bdb96aeebf46f5dfae5b75acdccaf953a7000000000000000000000000a5da94dd0e9cec7f6d3757aab8906b4d816d482b00000000000000000000000000000000000000000000000000000000000186a00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40c9b997ebb7a27f8d97c7b4bab6cae31f4af598ea85268c7d9a8eb00799dc09ae5636000000000000000000000000000000000000000000000000000000000000001c8e4136852fd69c4e043d1bbd7feab0c88ffb7b31f2db097a14d03b9d902e13260e3e4d69ef4948619df3a615aef11aa78f3d30ada015e4fc4daae7a2622d6182c001a04960cc0e1d1c72fd030a3957cc4011a623cd90e161dc88c56341836a274bf1bea04f0fd465543dbdc505e4a70e15e3742a7fb6de923c6007b3e48d5ef955d10c58', '2027-01-08 11:23:48.594717+00'),
	(18, 1, '\xca4b56e4a2b3f45ce195628c9f91da5f112b7db37a67a3fa841c5213191106ae', '\x02f9019283014a3411830f4240831037888301df7c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000efa0020c7095751ebc5172dc5188b77b3e7eca6d0000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c200000000000000000000000000000000000000000000000000000000000186a00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40d5735571633db0fd772e98e01fad092793b05db45c1a6fcf7578c76296cbded9a987000000000000000000000000000000000000000000000000000000000000001b8e44a7022c6c619d2cf1c5e0466ec7aeff6f753853bf64d8a8e134a9092e8bdf7d0fa1ff1ccd5c19cbaa40c2ca89e0d6f54c873f247df0c31bd70034c8cf7d15c080a028da5f8cb28c63b5908f59c8b48b9b61078cd0da77dc99dba9f5375be080f86fa066237778db513cb5c946c231ed413c56d4da2af2810419241d3fd2eb9519cdf4', '2027-01-08 11:23:48.974972+00'),
	(19, 1, '\x61e2a46ea2d7d4aa65ecd972385179a711d31e23f923996764631701f2cca1e3', '\x02f9019283014a3412830f4240830fb0668301df7c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000fb836af93367e0a55492241df4347df8d95440060000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c2000000000000000000000000000000000000000000000000000000000000270f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40d578cb76fb79b3c4ee0dc4c676c9e2e5d3d517622e1dcac54d91d1c7da3c09f7c94b000000000000000000000000000000000000000000000000000000000000001b4e59b515c8ba661e159d7aec47c1a913d1ccd5890df1d2106670af3569fd52e149215cf464fb247aacfb495b26be07cdf240f6208fd1c863c577ddeea5b75340c080a00f72b64457a6d95441eb8cfc671f20ac170e63931f9a21113246a4e5c5382870a033a6b958d4a9554b833f602b53cc01b3df4f2047514b0355e04f804373770cc5', '2027-01-08 11:23:52.471548+00'),
	(20, 1, '\xd2fbd85b08167c781468d02455ba297bc0d8ec555cd26c20cac6822c59de16d9', '\x02f9019283014a3413830f4240830f73b48301df7094036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e0000000000000000000000009f83c70ea5c3d4eb2a7764d09543c487f350cc380000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c2000000000000000000000000000000000000000000000000000000000000270f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40f19f603c9cbab12749cac892e5317728590db8e9bca20302bdd76574c5b842d0941e000000000000000000000000000000000000000000000000000000000000001b1737440faa88fdafd04397963245a4937655917cfced5b0966c4e2abbde841a904aaca6f00f54e68707f8ab6aba293ce7af3e67079ee217d2b519f11b77f4e18c080a086cc1d78814edf3c3f4514f62ba9271653b74abb38b9d31da440ab33fb40358fa00aedd4e5da1bda50da0b919cf73393f162d47c14fb48143502ea2c24c83eaa88', '2027-01-08 11:23:54.422866+00'),
	(21, 1, '\xd3c62c4f0b4816cac309202c96b9212693ad506532c8a32e571e3b75c48b25b4', '\x02f9019283014a3414830f4240830f45448301df8894036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e0000000000000000000000009f83c70ea5c3d4eb2a7764d09543c487f350cc380000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c200000000000000000000000000000000000000000000000000000000000186a00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40f19f875b3f9762de7fd32c6ae61c49950483c0af422d70be6e599be2d6de4d4a667b000000000000000000000000000000000000000000000000000000000000001c6a8ea6d883a3e0f5ffc5c95b125183cc54b8c53824a1476d9f36d1d83cba846a48737e2899c0f94acae9c3097a0795a22694d8bbe2cbbdb3a96b2311dd28532cc001a0bf36cbb4c66c38328d63a990947222ca9d3ad8ff232b3325afd56dcad45fd8b8a043fc6c3a8cd37f76ca7aea295dcb7be22b1d822e8c4ceb88258cac76b0957295', '2027-01-08 11:23:55.359519+00'),
	(21, 2, '\xd836ae18de27c0b5efea79ec6b41f7e9ed86a8933c44ea92481891c67bd13f45', '\x02f9019283014a34148310c8e18310cc328301df8894036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e0000000000000000000000009f83c70ea5c3d4eb2a7764d09543c487f350cc380000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c200000000000000000000000000000000000000000000000000000000000186a00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40f19f875b3f9762de7fd32c6ae61c49950483c0af422d70be6e599be2d6de4d4a667b000000000000000000000000000000000000000000000000000000000000001c6a8ea6d883a3e0f5ffc5c95b125183cc54b8c53824a1476d9f36d1d83cba846a48737e2899c0f94acae9c3097a0795a22694d8bbe2cbbdb3a96b2311dd28532cc080a00f81d3fc552f49ed4078d9bddd26c6e43e5ab9c4aa632360c307fc6d779c9920a021cba27453ac405b9063b19c1601d60727910bfb7aaf031e9a6323c9f314faa8', '2027-01-08 11:23:58.681393+00'),
	(22, 1, '\xc4eadffb8d43cad8b3cca6ddcfa23df9f5b29d1e5d2bd79929c473ab7c64754d', '\x02f9019283014a3415830f4240830f42b08301df8894036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e00000000000000000000000021e23de19f333cf619073ea4a41f75abb9fa82160000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c200000000000000000000000000000000000000000000000000000000000186a00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40f1c5d8b0d2aaff1be7ce03fea1defee1adc78139792ade3cd3e2363066df4b142ecf000000000000000000000000000000000000000000000000000000000000001c06cc8703298b216c51b188c1ccbea8a4e4f6b0023e9805a6196b8d8de0d3eda55f7cd3b9b57ba4d8b899ec346b5fc20350303d3c83fe5bfff1222f7e917c5bfec080a0225f0d5b65cd0e7098f798820ae9b42aaacf539a0d62df8bc5e81cb9b0eb8442a04f9b12922c1d37f48632be6087f3f5284051704cb382d13acecde62f2757931f', '2027-01-08 11:23:59.81938+00'),
	(23, 1, '\x01ff79b5cbea4518c6ebf59e510ecc86c48e8a87b3dc5570ee8284290bfb3ffd', '\x02f9019283014a3416830f4240830f42688301df7094036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e00000000000000000000000056a9e4e625efaec27b57434596771ce31cb65fe40000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c2000000000000000000000000000000000000000000000000000000000000c3500000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40f1caa1355a2d54412b9d151d8dec016eb2e037f03cc43081ddad31b090eb654a78d0000000000000000000000000000000000000000000000000000000000000001b8eb956da31d285d00cbda94daaa885743b3f41b6f13b4a40fd0ca02fc6e100dc2b8f537030f91fed33b9363db1891e11976facb524fda5c3794a45b05e707f2dc080a08a09d549992e8ad77f550a0165919d55395c7cfe22d67e54d5bf99714b8aa08aa038033ab85b0f9ad900889f13b30425b3081bd3dc4bda10807ccbf29964983a25', '2027-01-08 11:24:03.258953+00'),
	(24, 1, '\x382178a3fbf574ecd0b9d4c256ac3a3392470aedf27f7b7385a703fee50cc5ff', '\x02f9019283014a3417830f4240830f42688301df7c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000934f4ace302a0fc4c702c7262ff720ae0acdcb190000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c2000000000000000000000000000000000000000000000000000000000000270f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40f1cb4bef2a1d573988af62d52126836d8ee00bb96aa874f1188f7615916e60e5ede0000000000000000000000000000000000000000000000000000000000000001ceff50ce494f08b65ede1941a9687f6157301a9b95cf1d9f89db330b5c7a9da9360659127de5eb0e21cd9225fa590bc483ceb7570b95b76e9748230a3c8660fe1c001a0a9bd9cdf1e7ac0a1fa5695d369292d36051e6fbb6e90102805a97b1279ecc7d8a00193a370f10119ca6efa509cfbb8add086719b2c6a816a0d9cbbce5befe9c4ff', '2027-01-08 11:24:03.404544+00'),
	(25, 1, '\x02fb9094d144d6da3c9a4e04a8dbddf2974ead9602f78c5d3b89440a2d011959', '\x02f9019283014a3418830f4240830f42588301df8894036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000645fbb2c33d4b6781d11979ec733511fc6f289350000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c200000000000000000000000000000000000000000000000000000000000186a00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40f1d06b07876d35e9723d8363e838d398e5ecab27bf519e18a9cd89f92c330839d737000000000000000000000000000000000000000000000000000000000000001c135066cc164d8d8a157458a49040b99ad14149429bd018ab5a65f00efd9db6c27e67ff1c4e673b6f1af6f9d3ffc8ee6258a2658db2092743ebf4b3a33b6539b3c001a0968f9a6818d79727cf08689d1ae064fee973ed777130180a00a6bde0fe362cb9a06777bc898cc79314429244c6a860743b228e11a695d045bdc198c933399fc7df', '2027-01-08 11:24:05.193092+00'),
	(26, 1, '\x34cbb4ddc1281a28c3de1a1b315161ea37cdd539768e89997f539a1f6a2754d3', '\x02f9019283014a3419830f4240830f42568301df7c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000645fbb2c33d4b6781d11979ec733511fc6f289350000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c2000000000000000000000000000000000000000000000000000000000000270f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40f1d1462b708c81fde75bd35fd862498c991a22c83b35d6cd3f7b218f72bfd4c0d02a000000000000000000000000000000000000000000000000000000000000001b4284671188ed4cd4b0439767514bc893a10ceaf75bea604672d271a3d929df97016218ee3cc8a1bc07781f564f7eaf2393a3957601c474c9a402abd07002f4fbc001a0035a24433a0387eb80d98df32651ceea771ac7b798e8003b5998107ff628e87fa014bae620d8770806d6186d5e5e90182e59ab893bc1b7c8bf5a379ef30e2e93d5', '2027-01-08 11:24:08.543848+00'),
	(27, 1, '\x65091f3ec0ae6af1a37268642bd0997b997d5ef0a0397b65c8a7e2c45a7f3a83', '\x02f9019283014a341a830f4240830f42548301df7c94036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e000000000000000000000000645fbb2c33d4b6781d11979ec733511fc6f289350000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c2000000000000000000000000000000000000000000000000000000000000270f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40f1d2ae2e645c8f2bf9838ae5af0cdd6a728c19d0553dae2644b68672f0bd883de51c000000000000000000000000000000000000000000000000000000000000001cecceb671c787d38bc4cbb52673f5489dbb91e8ddd382a43ee54b900bd503c185300dd1761af690e3e5e6e8bbb3f935f72512fca6a0fe5f6714f7b6510254d1aec001a01e294b189a55be899a2e6e6672cdfceb419018e3b0976fafb1196a480996871da072f35c2a4a11c23bff324acc04e46e443dad5285f544f6a642b9bc10b1a9fdc0', '2027-01-08 11:24:09.210921+00'),
	(28, 1, '\x67321212ab5d68534a233a032faa3a5436279bd49515524b842baa9e69927737', '\x02f9019283014a341b830f4240830f42548301df8894036cbd53842c5426634e7929541ec2318f3dcf7e80b90124e3ee160e00000000000000000000000056a9e4e625efaec27b57434596771ce31cb65fe40000000000000000000000002d43a81e8015890f308db0dfa4df609176fd41c200000000000000000000000000000000000000000000000000000000000186a00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006b40f1d29aba85ecd765fe8e7309cf65fbb8f240127eb3ff8d26ed3ea320c36cc7781b03000000000000000000000000000000000000000000000000000000000000001cfb984150a99aaa999ca7d2edd335e87e661e224ed892d512d4b04be0214cf88d540b88127407974463fc87e80c59fb634597396463ac1a99c16d75031623a2ffc080a02f8ea0b197e16196fb06cad52358cc0d78969edd861b02f76afa7c394ace67d9a07a532dfe4489a0c98d2c6ed61089752e4acdad8eafb7fa16166c48746768fbff', '2027-01-08 11:24:09.275114+00');


--
-- Data for Name: relay_slots; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.relay_slots OVERRIDING SYSTEM VALUE VALUES
	(1, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 0, '\xd8177e9d98445b68e2218408a5a9a80487a25242447d83de40ac7ea5070137a8', '2027-01-08 11:23:43.595273+00', '2027-01-08 11:23:43.711644+00', '\x248db026af68a5ab71ba585a2f464145e423a2bde29b132a9d771a4ff8198f91'),
	(2, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 1, NULL, '2027-01-08 11:23:44.064756+00', '2027-01-08 11:23:44.156106+00', '\xddbd773247201bc1c0fe51850177c3064239958b4bdfce4ed8e8565694f0a583'),
	(3, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 2, NULL, '2027-01-08 11:23:44.7893+00', '2027-01-08 11:23:44.81308+00', '\x6dcb930b72c077212cf0f5734cec6fbe6b38c5bc29760d4a3998edc9056a354c'),
	(4, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 3, NULL, '2027-01-08 11:23:45.014055+00', '2027-01-08 11:23:45.070461+00', '\xd0a29c9a99e13e90d4041effc19173880c6e6d425b8720be173656ff29d22b9b'),
	(5, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 4, NULL, '2027-01-08 11:23:45.131677+00', '2027-01-08 11:23:45.17086+00', '\x92a69aae0a0421c6a9725a8a47d3f48e8169f9c937afdf87527f7d7e38df0aa9'),
	(6, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 5, NULL, '2027-01-08 11:23:45.268029+00', '2027-01-08 11:23:45.356289+00', '\x28ccb2cbd917216ed06ee5cdfa606819c5a070fbea576edfff1d558da4df9d80'),
	(7, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 6, NULL, '2027-01-08 11:23:45.535832+00', '2027-01-08 11:23:45.606841+00', '\x89f1f1a06ebdee0fd7926717bc062f0b584cbe87622b690cf26e62b10f9852e9'),
	(8, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 7, NULL, '2027-01-08 11:23:45.709414+00', '2027-01-08 11:23:45.806817+00', '\x36bba581facf388e1a086a4f502cea1ede93794901d088457c75ade0ce6f296a'),
	(9, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 8, NULL, '2027-01-08 11:23:45.988356+00', '2027-01-08 11:23:46.121453+00', '\x8185fa193d9dfcb12ac66b1205d2abce34cab955b630205a2e834fafc17fd858'),
	(10, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 9, NULL, '2027-01-08 11:23:46.071928+00', '2027-01-08 11:23:46.194819+00', '\x1c334e378cdc7f2a210d7593bb44801e24bfee9a8d2af1c3e2cd0e82e8467416'),
	(11, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 10, NULL, '2027-01-08 11:23:46.203413+00', '2027-01-08 11:23:46.266294+00', '\x5115c4f335d8ad26dc5afb5bec873cba393c4ba8d8518f13669fb47cb17f1e48'),
	(12, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 11, NULL, '2027-01-08 11:23:46.519495+00', '2027-01-08 11:23:46.686841+00', '\x566afb86da6ee43be55fa9fa3096ced65c9acf83de03d65ffdae52f5f737f3f9'),
	(13, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 12, NULL, '2027-01-08 11:23:46.823151+00', '2027-01-08 11:23:46.978822+00', '\x5d0e3d2bf4bf55cd9e648e9f95e04d75c5fdb278aad4d6dfea94a86b2c4c2e71'),
	(14, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 13, NULL, '2027-01-08 11:23:47.430899+00', '2027-01-08 11:23:47.544502+00', '\x254140413b35089be54249ce058cf4376a9114c9dbc6abb0dd8ed7579f2101f8'),
	(15, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 14, NULL, '2027-01-08 11:23:47.694868+00', '2027-01-08 11:23:47.799911+00', '\x69319af8a9c4fd10a3329041637a6ad21444c43e677c814690ae967a98f38803'),
	(16, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 15, NULL, '2027-01-08 11:23:47.974428+00', '2027-01-08 11:23:48.094793+00', '\x6a7ea4d8c1288bb5fe7f28d62cd4494921733eef7aa107d5d3d6a9aadcec7f5f'),
	(17, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 16, NULL, '2027-01-08 11:23:48.594717+00', '2027-01-08 11:23:48.693717+00', '\x54083d7f74eff41b03f81942d7044d5f3310b31aff46148ed26e474413ccf60e'),
	(18, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 17, NULL, '2027-01-08 11:23:48.974972+00', '2027-01-08 11:23:49.202168+00', '\xca4b56e4a2b3f45ce195628c9f91da5f112b7db37a67a3fa841c5213191106ae'),
	(19, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 18, NULL, '2027-01-08 11:23:52.471548+00', '2027-01-08 11:23:52.510801+00', '\x61e2a46ea2d7d4aa65ecd972385179a711d31e23f923996764631701f2cca1e3'),
	(20, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 19, NULL, '2027-01-08 11:23:54.422866+00', '2027-01-08 11:23:54.983706+00', '\xd2fbd85b08167c781468d02455ba297bc0d8ec555cd26c20cac6822c59de16d9'),
	(21, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 20, NULL, '2027-01-08 11:23:55.359519+00', '2027-01-08 11:23:58.912257+00', '\xd3c62c4f0b4816cac309202c96b9212693ad506532c8a32e571e3b75c48b25b4'),
	(22, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 21, NULL, '2027-01-08 11:23:59.81938+00', '2027-01-08 11:24:00.007663+00', '\xc4eadffb8d43cad8b3cca6ddcfa23df9f5b29d1e5d2bd79929c473ab7c64754d'),
	(23, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 22, NULL, '2027-01-08 11:24:03.258953+00', '2027-01-08 11:24:03.357552+00', '\x01ff79b5cbea4518c6ebf59e510ecc86c48e8a87b3dc5570ee8284290bfb3ffd'),
	(24, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 23, NULL, '2027-01-08 11:24:03.404544+00', '2027-01-08 11:24:03.458878+00', '\x382178a3fbf574ecd0b9d4c256ac3a3392470aedf27f7b7385a703fee50cc5ff'),
	(25, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 24, NULL, '2027-01-08 11:24:05.193092+00', NULL, NULL),
	(26, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 25, NULL, '2027-01-08 11:24:08.543848+00', NULL, NULL),
	(27, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 26, NULL, '2027-01-08 11:24:09.210921+00', NULL, NULL),
	(28, '\x273ec756368be2f42aca0002bcaee4fb1f7b0528', 27, NULL, '2027-01-08 11:24:09.275114+00', NULL, NULL);


--
-- Data for Name: results; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.results VALUES
	('01a2f50a-54d3-3d3b-59fd-9a7d65fa5f92', false, 'application/json', '\x7b2274657874223a2268656c6c6f227d', 0, '2027-01-08 11:23:44.908365+00'),
	('01a2f50a-56e3-f991-74f5-2640fdfe86c0', true, '', '\x', 500, '2027-01-08 11:23:45.380293+00'),
	('01a2f50a-577e-58eb-afec-6f3da0391b0a', false, 'application/json', '\x7b2274657874223a2268656c6c6f227d', 0, '2027-01-08 11:23:45.443442+00');


--
-- Data for Name: river_job; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.river_job VALUES
	(2, 'completed', 1, 1, '2027-01-08 11:23:44.882863+00', '2027-01-08 11:23:44.848028+00', '2027-01-08 11:23:44.904682+00', '2027-01-08 11:23:44.847675+00', 1, '{}', '{vm_2027_01_08T11_23_43_459508}', NULL, 'payouts', '{"periodic": true}', 'default', '{}', NULL, NULL),
	(3, 'completed', 1, 1, '2027-01-08 11:23:44.882863+00', '2027-01-08 11:23:44.848028+00', '2027-01-08 11:23:44.95+00', '2027-01-08 11:23:44.847675+00', 1, '{}', '{vm_2027_01_08T11_23_43_459508}', NULL, 'tidy', '{"periodic": true}', 'default', '{}', NULL, NULL),
	(1, 'completed', 1, 1, '2027-01-08 11:23:44.882863+00', '2027-01-08 11:23:44.848028+00', '2027-01-08 11:23:45.083555+00', '2027-01-08 11:23:44.847675+00', 1, '{}', '{vm_2027_01_08T11_23_43_459508}', NULL, 'reconcile', '{"periodic": true}', 'default', '{}', NULL, NULL),
	(4, 'completed', 1, 1, '2027-01-08 11:23:50.854991+00', '2027-01-08 11:23:50.848668+00', '2027-01-08 11:23:50.863446+00', '2027-01-08 11:23:50.847675+00', 1, '{}', '{vm_2027_01_08T11_23_43_459508}', NULL, 'payouts', '{"periodic": true}', 'default', '{}', NULL, NULL),
	(6, 'completed', 1, 1, '2027-01-08 11:24:06.060633+00', '2027-01-08 11:24:05.989578+00', '2027-01-08 11:24:06.147384+00', '2027-01-08 11:24:05.988968+00', 1, '{}', '{vm_2027_01_08T11_24_04_579422}', NULL, 'payouts', '{"periodic": true}', 'default', '{}', NULL, NULL),
	(7, 'completed', 1, 1, '2027-01-08 11:24:06.060633+00', '2027-01-08 11:24:05.989578+00', '2027-01-08 11:24:06.154337+00', '2027-01-08 11:24:05.988968+00', 1, '{}', '{vm_2027_01_08T11_24_04_579422}', NULL, 'tidy', '{"periodic": true}', 'default', '{}', NULL, NULL),
	(5, 'completed', 1, 1, '2027-01-08 11:24:06.060633+00', '2027-01-08 11:24:05.989578+00', '2027-01-08 11:24:06.467307+00', '2027-01-08 11:24:05.988968+00', 1, '{}', '{vm_2027_01_08T11_24_04_579422}', NULL, 'reconcile', '{"periodic": true}', 'default', '{}', NULL, NULL);


--
-- Data for Name: river_leader; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.river_leader VALUES
	('2027-01-08 11:24:04.71731+00', '2027-01-08 11:24:19.71731+00', 'vm_2027_01_08T11_24_04_579422', 'default');


--
-- Data for Name: river_migration; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.river_migration VALUES
	('main', 1, '2027-01-08 11:23:43.096882+00'),
	('main', 2, '2027-01-08 11:23:43.118945+00'),
	('main', 3, '2027-01-08 11:23:43.180527+00'),
	('main', 4, '2027-01-08 11:23:43.196937+00'),
	('main', 5, '2027-01-08 11:23:43.226072+00'),
	('main', 6, '2027-01-08 11:23:43.303852+00'),
	('main', 7, '2027-01-08 11:23:43.329035+00'),
	('main', 8, '2027-01-08 11:23:43.376243+00');


--
-- Data for Name: river_notification; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: river_queue; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.river_queue VALUES
	('default', '2027-01-08 11:23:43.544017+00', '{}', NULL, '2027-01-08 11:24:04.772195+00');


--
-- Data for Name: rolled_up; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.rolled_up VALUES
	(true, '2027-01-08 11:22:06.105449+00');


--
-- Data for Name: trail; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trail VALUES
	(1, '2027-01-08 11:23:44.236833+00', 1, 800000, 800000, 800000, 0, 0, 0, 0, '01a2f50a-520d-fd5e-1c8c-55ebaf519232', 'deposit', NULL),
	(3, '2027-01-08 11:23:44.863959+00', 1, 9999, 0, 9999, 9999, 1, 0, 1, '01a2f50a-54d3-3d3b-59fd-9a7d65fa5f92', 'consumption', 'echo'),
	(4, '2027-01-08 11:23:44.926259+00', 1, 8499, 8499, 8499, 0, 0, 0, 0, '01a2f50a-54d3-3d3b-59fd-9a7d65fa5f92', 'earning', 'echo'),
	(5, '2027-01-08 11:23:45.069732+00', 1, 50000, 0, 50000, 50000, 1, 0, 1, '01a2f50a-55c0-2f47-8f0d-9410ce41a06a', 'consumption', 'dear'),
	(3, '2027-01-08 11:23:45.205626+00', 2, 50000, 0, 59999, 59999, 2, 0, 2, '01a2f50a-565d-1fc0-c2cc-69ae4465aa0a', 'consumption', 'dear'),
	(3, '2027-01-08 11:23:45.371624+00', 3, 9999, 0, 69998, 69998, 3, 0, 3, '01a2f50a-56e3-f991-74f5-2640fdfe86c0', 'consumption', 'echo'),
	(1, '2027-01-08 11:23:45.427676+00', 2, 9999, 790001, 800000, 9999, 1, 0, 1, '01a2f50a-577e-58eb-afec-6f3da0391b0a', 'consumption', 'echo'),
	(4, '2027-01-08 11:23:45.444921+00', 2, 8499, 16998, 16998, 0, 0, 0, 0, '01a2f50a-577e-58eb-afec-6f3da0391b0a', 'earning', 'echo'),
	(1, '2027-01-08 11:23:45.473042+00', 3, 50000, 740001, 800000, 59999, 2, 0, 2, '01a2f50a-57bf-af9b-f51f-b9179d84f9fd', 'consumption', 'dear'),
	(1, '2027-01-08 11:23:45.52815+00', 4, 9999, 730002, 800000, 69998, 3, 0, 3, '01a2f50a-57f2-e83c-3309-e60399524160', 'consumption', 'echo'),
	(1, '2027-01-08 11:23:45.572009+00', 5, 9999, 740001, 800000, 59999, 3, 1, 3, '01a2f50a-57f2-e83c-3309-e60399524160', 'credit', 'echo'),
	(1, '2027-01-08 11:23:45.653439+00', 6, 100000, 640001, 700000, 59999, 3, 1, 3, '01a2f50a-586e-7a7e-d0c6-ca17c0e30e46', 'withdrawal', NULL),
	(4, '2027-01-08 11:23:45.843694+00', 3, 16998, 0, 0, 0, 0, 0, 0, '01a2f50a-592d-5ccc-c32c-cef63b6aab80', 'withdrawal', NULL),
	(3, '2027-01-08 11:23:45.873265+00', 4, 9999, 0, 59999, 59999, 3, 1, 3, '01a2f50a-577e-2eff-e59b-4a7d6d7f67d1', 'credit', 'echo'),
	(1, '2027-01-08 11:23:45.897755+00', 7, 25000, 665001, 725000, 59999, 3, 1, 3, '01a2f50a-5968-438d-bec5-c79b9eddbc9b', 'credit', NULL),
	(3, '2027-01-08 11:23:46.276704+00', 5, 9999, 0, 50000, 50000, 3, 2, 3, '01a2f50a-595b-b604-f78a-aca5a5fa7811', 'credit', 'echo'),
	(18, '2027-01-08 11:23:47.359017+00', 1, 9999, 0, 9999, 9999, 1, 0, 1, '01a2f50a-5cea-a5d6-cd15-bd8d464b35c3', 'consumption', 'echo'),
	(18, '2027-01-08 11:23:47.566233+00', 2, 9999, 0, 0, 0, 1, 1, 1, '01a2f50a-5f32-3723-4d5c-34931bd49be8', 'credit', 'echo'),
	(1, '2027-01-08 11:23:48.851234+00', 8, 9999, 655002, 725000, 69998, 4, 1, 4, '01a2f50a-64cf-3347-5b6c-06aa3c74b4c4', 'consumption', 'echo'),
	(4, '2027-01-08 11:23:48.862181+00', 4, 8499, 8499, 8499, 0, 0, 0, 0, '01a2f50a-64cf-3347-5b6c-06aa3c74b4c4', 'earning', 'echo'),
	(5, '2027-01-08 11:23:52.506376+00', 2, 9999, 0, 59999, 59999, 2, 0, 2, '01a2f50a-72ed-af3e-2ae1-6570368ec72c', 'consumption', 'echo'),
	(1, '2027-01-08 11:23:52.658562+00', 9, 100000, 555002, 625000, 69998, 4, 1, 4, '01a2f50a-73d0-e5aa-380b-5614ae7b84f3', 'withdrawal', NULL),
	(4, '2027-01-08 11:23:52.745224+00', 5, 8499, 0, 0, 0, 0, 0, 0, '01a2f50a-7426-6a39-1279-0c47a7747b5e', 'withdrawal', NULL),
	(1, '2027-01-08 11:23:53.185321+00', 10, 100000, 655002, 725000, 69998, 4, 1, 4, '01a2f50a-73d0-e5aa-380b-5614ae7b84f3', 'credit', NULL),
	(4, '2027-01-08 11:23:53.18576+00', 6, 8499, 8499, 8499, 0, 0, 0, 0, '01a2f50a-7426-6a39-1279-0c47a7747b5e', 'credit', NULL),
	(27, '2027-01-08 11:23:54.512759+00', 1, 9999, 0, 9999, 9999, 1, 0, 1, '01a2f50a-7a6a-52ca-ebc1-9dbf4f21fc7d', 'consumption', 'echo'),
	(4, '2027-01-08 11:23:54.591183+00', 7, 8499, 16998, 16998, 0, 0, 0, 0, '01a2f50a-7a6a-52ca-ebc1-9dbf4f21fc7d', 'earning', 'echo'),
	(27, '2027-01-08 11:23:55.292501+00', 2, 9999, 0, 0, 0, 1, 1, 1, '01a2f50a-7a6a-52ca-ebc1-9dbf4f21fc7d', 'credit', 'echo'),
	(4, '2027-01-08 11:23:55.292526+00', 8, 8499, 8499, 8499, 0, 0, 0, 0, '01a2f50a-7a6a-52ca-ebc1-9dbf4f21fc7d', 'reversal', 'echo'),
	(1, '2027-01-08 11:24:03.278607+00', 11, 50000, 605002, 725000, 119998, 5, 1, 5, '01a2f50a-9d1c-a18b-05fc-66d08377bd1d', 'consumption', 'dear'),
	(32, '2027-01-08 11:24:03.359133+00', 1, 50000, 0, 50000, 50000, 1, 0, 1, '01a2f50a-9d11-4558-2fd2-285bb929d053', 'consumption', 'dear'),
	(33, '2027-01-08 11:24:03.4578+00', 1, 9999, 0, 9999, 9999, 1, 0, 1, '01a2f50a-9db3-44f9-10cc-8118b09a321d', 'consumption', 'echo'),
	(1, '2027-01-08 11:24:03.634192+00', 12, 100000, 505002, 625000, 119998, 5, 1, 5, '01a2f50a-9eb0-3d2e-a859-59a7a2ba5018', 'withdrawal', NULL),
	(4, '2027-01-08 11:24:03.714251+00', 9, 8499, 0, 0, 0, 0, 0, 0, '01a2f50a-9ef6-1d3e-53a4-d88909d0edc7', 'withdrawal', NULL),
	(36, '2027-01-08 11:24:08.658355+00', 1, 9999, 0, 9999, 9999, 1, 0, 1, '01a2f50a-b16d-27ef-dbba-6c5172907c42', 'consumption', 'echo'),
	(4, '2027-01-08 11:24:08.885116+00', 10, 8499, 8499, 8499, 0, 0, 0, 0, '01a2f50a-b16d-27ef-dbba-6c5172907c42', 'earning', 'echo');


--
-- Data for Name: usage; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.usage VALUES
	('agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'echo', 2, 19998),
	('agent:agt_ypnnh2s7omoqralr7kq2qb6mmc', 'dear', 2, 100000),
	('seller:0x9d1cef9a03d67ff7e91eaff9ce45d1713748e225', 'echo', 4, 33996);


--
-- Name: accounts_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.accounts_id_seq', 37, true);


--
-- Name: actions_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.actions_id_seq', 18, true);


--
-- Name: entries_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.entries_id_seq', 71, true);


--
-- Name: goose_db_version_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.goose_db_version_id_seq', 4, true);


--
-- Name: relay_slots_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.relay_slots_id_seq', 28, true);


--
-- Name: river_job_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.river_job_id_seq', 7, true);


--
-- Name: river_notification_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);


--
-- Name: accounts accounts_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_name_key UNIQUE (name);


--
-- Name: accounts accounts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);


--
-- Name: actions actions_once_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.actions
    ADD CONSTRAINT actions_once_key UNIQUE (once);


--
-- Name: actions actions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.actions
    ADD CONSTRAINT actions_pkey PRIMARY KEY (id);


--
-- Name: agents agents_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (id);


--
-- Name: api_keys api_keys_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);


--
-- Name: api_keys api_keys_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);


--
-- Name: daily_totals daily_totals_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.daily_totals
    ADD CONSTRAINT daily_totals_pkey PRIMARY KEY (day);


--
-- Name: deployment deployment_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deployment
    ADD CONSTRAINT deployment_pkey PRIMARY KEY (only_row);


--
-- Name: entries entries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (id);


--
-- Name: gas_entries gas_entries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.gas_entries
    ADD CONSTRAINT gas_entries_pkey PRIMARY KEY (tx_hash);


--
-- Name: goose_db_version goose_db_version_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);


--
-- Name: holds holds_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (kind, target);


--
-- Name: last_reconciliation last_reconciliation_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.last_reconciliation
    ADD CONSTRAINT last_reconciliation_pkey PRIMARY KEY (only_row);


--
-- Name: payments payments_payer_nonce_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payments
    ADD CONSTRAINT payments_payer_nonce_key UNIQUE (payer, nonce);


--
-- Name: payments payments_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payments
    ADD CONSTRAINT payments_pkey PRIMARY KEY (id);


--
-- Name: reconcile_cursor reconcile_cursor_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reconcile_cursor
    ADD CONSTRAINT reconcile_cursor_pkey PRIMARY KEY (only_row);


--
-- Name: relay_attempts relay_attempts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.relay_attempts
    ADD CONSTRAINT relay_attempts_pkey PRIMARY KEY (slot_id, number);


--
-- Name: relay_slots relay_slots_deploys_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.relay_slots
    ADD CONSTRAINT relay_slots_deploys_key UNIQUE (deploys);


--
-- Name: relay_slots relay_slots_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.relay_slots
    ADD CONSTRAINT relay_slots_pkey PRIMARY KEY (id);


--
-- Name: relay_slots relay_slots_sender_nonce_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.relay_slots
    ADD CONSTRAINT relay_slots_sender_nonce_key UNIQUE (sender, nonce);


--
-- Name: results results_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.results
    ADD CONSTRAINT results_pkey PRIMARY KEY (payment_id);


--
-- Name: river_job river_job_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);


--
-- Name: river_leader river_leader_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);


--
-- Name: river_migration river_migration_pkey1; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);


--
-- Name: river_notification river_notification_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);


--
-- Name: river_queue river_queue_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);


--
-- Name: rolled_up rolled_up_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rolled_up
    ADD CONSTRAINT rolled_up_pkey PRIMARY KEY (only_row);


--
-- Name: trail trail_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trail
    ADD CONSTRAINT trail_pkey PRIMARY KEY (account_id, at, line);


--
-- Name: usage usage_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.usage
    ADD CONSTRAINT usage_pkey PRIMARY KEY (account, operation);


--
-- Name: actions_target; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX actions_target ON public.actions USING btree (target);


--
-- Name: api_keys_agent; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX api_keys_agent ON public.api_keys USING btree (agent_id);


--
-- Name: entries_booked; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX entries_booked ON public.entries USING btree (booked_at);


--
-- Name: entries_payment; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX entries_payment ON public.entries USING btree (payment_id);


--
-- Name: gas_entries_booked; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX gas_entries_booked ON public.gas_entries USING btree (booked_at);


--
-- Name: mismatches_once; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX mismatches_once ON public.mismatches USING btree (block_number, log_index, COALESCE((payment_id)::text, ''::text));


--
-- Name: payments_block; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_block ON public.payments USING btree (block_number) WHERE (block_number IS NOT NULL);


--
-- Name: payments_by_kind; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_by_kind ON public.payments USING btree (kind, id) WHERE ((due_at IS NULL) AND (kind <> ALL (ARRAY['call'::text, 'prepaid'::text])));


--
-- Name: payments_by_payer; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_by_payer ON public.payments USING btree (payer, id) WHERE (due_at IS NULL);


--
-- Name: payments_by_state; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_by_state ON public.payments USING btree (state, id) WHERE ((due_at IS NULL) AND (state <> 'delivered'::text));


--
-- Name: payments_by_tool; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_by_tool ON public.payments USING btree (tool, id) WHERE (due_at IS NULL);


--
-- Name: payments_by_tx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_by_tx ON public.payments USING btree (tx_hash) WHERE ((due_at IS NULL) AND (tx_hash IS NOT NULL));


--
-- Name: payments_depositor; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_depositor ON public.payments USING btree (payer) WHERE (kind = 'deposit'::text);


--
-- Name: payments_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_due ON public.payments USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: payments_funding; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_funding ON public.payments USING btree (account) WHERE ((kind = 'deposit'::text) OR (sequence IS NOT NULL));


--
-- Name: payments_idempotency_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX payments_idempotency_key ON public.payments USING btree (payer, idempotency_key) WHERE (idempotency_key IS NOT NULL);


--
-- Name: payments_memo; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX payments_memo ON public.payments USING btree (memo) WHERE (memo IS NOT NULL);


--
-- Name: payments_one_open_sweep; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX payments_one_open_sweep ON public.payments USING btree (kind) WHERE ((kind = 'sweep'::text) AND (state = 'authorized'::text));


--
-- Name: payments_refund_of; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX payments_refund_of ON public.payments USING btree (refund_of) WHERE (refund_of IS NOT NULL);


--
-- Name: payments_sequence; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX payments_sequence ON public.payments USING btree (account, payee, sequence) WHERE ((sequence IS NOT NULL) AND (state <> 'written_off'::text));


--
-- Name: payments_sweeps; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_sweeps ON public.payments USING btree (id) WHERE (kind = 'sweep'::text);


--
-- Name: payments_unmined; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_unmined ON public.payments USING btree (payer) WHERE ((state = 'authorized'::text) AND (slot_id <> 0));


--
-- Name: relay_attempts_created; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX relay_attempts_created ON public.relay_attempts USING btree (created_at);


--
-- Name: relay_slots_open; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX relay_slots_open ON public.relay_slots USING btree (id) WHERE (closed_at IS NULL);


--
-- Name: results_created; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX results_created ON public.results USING btree (created_at);


--
-- Name: river_job_args_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_args_index ON public.river_job USING gin (args);


--
-- Name: river_job_kind; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_kind ON public.river_job USING btree (kind);


--
-- Name: river_job_metadata_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);


--
-- Name: river_job_prioritized_fetching_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);


--
-- Name: river_job_state_and_finalized_at_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);


--
-- Name: river_job_unique_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));


--
-- Name: river_notification_created_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);


--
-- Name: river_notification_topic_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);


--
-- Name: actions append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.actions FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: entries append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.entries FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: gas_entries append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.gas_entries FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: trail append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.trail FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: entries post_to_trail; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER post_to_trail AFTER INSERT ON public.entries REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.post_to_trail();


--
-- Name: api_keys api_keys_agent_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agents(id);


--
-- Name: relay_attempts relay_attempts_slot_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.relay_attempts
    ADD CONSTRAINT relay_attempts_slot_id_fkey FOREIGN KEY (slot_id) REFERENCES public.relay_slots(id);


--
-- PostgreSQL database dump complete
--

\unrestrict W9GIVsbPCiU9ii4Jn3ZpreYj4Utg1zd0bTHQ1SO9VkMSICRWXcejaVfFQWfyMh3

