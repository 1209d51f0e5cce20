-- +goose Up

ALTER TABLE payments
    -- A call can be joined while collector_until is set. Until that time the request named by collector waits for
    -- its result. After it, the payer's next identical request may become the collector.
    ADD collector       bigint,
    ADD collector_until timestamptz,
    -- A request that joined the call has received the beginning of its stream.
    ADD partly_sent     boolean NOT NULL DEFAULT false,
    -- The call that the request of a voided payment joined.
    ADD joined_to       uuid,
    -- A hash of the nonce and the client address. It is set for a payment that has an idempotency key and no memo.
    ADD client_hash     bytea;
CREATE INDEX payments_uncollected ON payments (payer, request_hash) WHERE collector_until IS NOT NULL;

UPDATE payments p SET collector_until = now() FROM results r
WHERE r.payment_id = p.id AND p.state = 'delivered' AND NOT p.answered;

-- Compressing a large result costs more CPU than its short retention saves in disk.
ALTER TABLE results ALTER body SET STORAGE EXTERNAL;

-- The events so far of a stream whose caller disconnected, for a request that joined it on any replica.
CREATE TABLE stream_chunks (
    payment_id   uuid NOT NULL,
    start_offset bigint NOT NULL,
    content_type text NOT NULL,
    body         bytea NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (payment_id, start_offset)
);
