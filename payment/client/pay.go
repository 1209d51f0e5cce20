package client

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
)

const (
	// A server can submit a signature until it expires, so its validity is limited.
	maxValidSeconds = 3600
	// The reference server's default, for an entry without maxTimeoutSeconds.
	defaultValidSeconds = 300
)

// Payment is a signed authorization for one challenge. Anyone who has Value can submit it.
type Payment struct {
	// Header and Value are the name and value of the request header.
	Header, Value string
	Amount        usdc.Amount
	Network       usdc.Network
	Authorization usdc.Authorization
	// Memo is the challenge memo from which the nonce is derived. It is empty if the nonce is random.
	Memo x402.Memo
}

// Pay signs a payment for a 402 response and sends nothing. It may read response.Body, and does not close it.
func (t *Transport) Pay(response *http.Response) (Payment, error) {
	if response.StatusCode != http.StatusPaymentRequired {
		return Payment{}, fmt.Errorf("response status must be 402, got %d", response.StatusCode)
	}
	challenge, err := readChallenge(response)
	if err != nil {
		return Payment{}, err
	}
	networks := t.Networks
	if len(networks) == 0 {
		networks = usdc.Networks
	}
	offer, err := challenge.selectOffer(networks, t.MaxPrice)
	if err != nil {
		return Payment{}, err
	}
	if err := t.Budget.reserve(offer.price); err != nil {
		return Payment{}, err
	}
	payment, err := t.sign(challenge, offer)
	if err != nil {
		t.Budget.Release(offer.price)
		return Payment{}, err
	}
	return payment, nil
}

func (t *Transport) sign(challenge challenge, offer offer) (Payment, error) {
	if t.Signer == nil {
		return Payment{}, errors.New("payment is required, but Transport.Signer is nil")
	}
	payment := Payment{Amount: offer.price, Network: offer.network, Authorization: usdc.Authorization{
		From: t.Signer.Address(), To: offer.payTo, Value: offer.price, ValidBefore: t.computeExpiry(offer.requirements.MaxTimeoutSeconds),
	}}
	payload := x402.PaymentPayload{Version: challenge.Version}
	if challenge.Version == x402.V1 {
		payment.Header = x402.HeaderPaymentV1
		payload.Scheme, payload.Network = offer.requirements.Scheme, offer.requirements.Network
	} else {
		payment.Header, payment.Memo = x402.HeaderPayment, offer.requirements.Extra.Memo
		extensions, err := withRequiredIdentifier(challenge.Extensions)
		if err != nil {
			return Payment{}, fmt.Errorf("%w: malformed extensions: %w", ErrNoAcceptableTerms, err)
		}
		payload.Accepted, payload.Resource, payload.Extensions = offer.raw, challenge.Resource, extensions
	}
	if payment.Memo != "" {
		payment.Authorization.Nonce = payment.Memo.BoundNonce()
	} else {
		rand.Read(payment.Authorization.Nonce[:])
	}
	// The EIP-712 domain comes from the local network table, so the server cannot choose the token.
	signature, err := t.Signer.Sign(offer.network.Domain(), payment.Authorization)
	if err != nil {
		return Payment{}, fmt.Errorf("sign the payment: %w", err)
	}
	payload.Payload = x402.NewExactEVMPayload(payment.Authorization, signature)
	payment.Value, err = x402.EncodeHeader(payload)
	return payment, err
}

func (t *Transport) computeExpiry(seconds int) usdc.UnixTime {
	now := time.Now
	if t.Now != nil {
		now = t.Now
	}
	if seconds <= 0 {
		seconds = defaultValidSeconds
	}
	return usdc.At(now()) + usdc.UnixTime(min(seconds, maxValidSeconds))
}

// withRequiredIdentifier adds an id to the payment-identifier extension if the server requires one.
func withRequiredIdentifier(raw json.RawMessage) (json.RawMessage, error) {
	var extensions x402.Extensions
	if json.Unmarshal(raw, &extensions) != nil || extensions.PaymentIdentifier == nil || !extensions.PaymentIdentifier.Info.Required {
		return raw, nil
	}
	return setField(raw, json.RawMessage(`"`+generateIdempotencyKey()+`"`), "payment-identifier", "info", "id")
}

// setField sets the nested field at path to value, and preserves all other fields.
func setField(object, value json.RawMessage, path ...string) (json.RawMessage, error) {
	if len(path) == 0 {
		return value, nil
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(object, &fields) != nil || fields == nil {
		return nil, fmt.Errorf("parent of field %q is not a JSON object", path[0])
	}
	field, err := setField(fields[path[0]], value, path[1:]...)
	if err != nil {
		return nil, err
	}
	fields[path[0]] = field
	return json.Marshal(fields)
}

func generateIdempotencyKey() string {
	var key [16]byte
	rand.Read(key[:])
	return hex.EncodeToString(key[:])
}
