// Package protocol encodes challenges and receipts, and decodes credentials, in each payment protocol.
// A new protocol is one implementation of Protocol and one entry in NewSet.
package protocol

import (
	"encoding/json/jsontext"
	"errors"
	"net/http"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/discovery"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

// Protocol is one wire format of payments. Its methods do no I/O, and ignore a message of a transport that it does not support.
type Protocol interface {
	// DecodeCredential returns the zero Payment if request has no credential of this protocol.
	DecodeCredential(request Message) gateway.Payment
	// EncodeChallenge adds this protocol's form of challenge to response.
	EncodeChallenge(response *Message, challenge Challenge) error
	// EncodeReceipt adds to response the receipt for a credential that this protocol decoded.
	EncodeReceipt(response Message, credential payment.Credential, receipt Receipt) error
	// ListResponseHeaders returns the headers of its challenges and receipts, which CORS must expose.
	ListResponseHeaders() []string
}

// Config is what the protocols need beyond a single message.
type Config struct {
	Network    usdc.Network
	GetCatalog func() *tools.Catalog
	// EncodeErrorTable returns the JSON description of the errors that a paid call of tool can get.
	EncodeErrorTable func(tool *tools.Tool) (jsontext.Value, error)
}

// Set is the protocols that a gateway accepts.
type Set struct{ protocols []Protocol }

// NewSet returns every protocol. If a request has credentials of several, the first in this list pays.
func NewSet(config Config) *Set {
	return &Set{protocols: []Protocol{
		newX402V2(config),
		newX402V1(config),
		apiKey{},
	}}
}

// Message is the part of a request or a response that can carry payment data.
type Message struct {
	// IsMCP means that the message is an MCP tool call or its result. Otherwise it is plain HTTP.
	IsMCP bool
	// Header is nil in an MCP result.
	Header http.Header
	// Meta is the _meta of an MCP message.
	Meta map[string]any
	// Body is the JSON content of a challenge. Only one protocol may set it for each transport.
	Body jsontext.Value
}

// Challenge is a request for payment at one resource.
type Challenge struct {
	*gateway.PaymentRequiredError
	URL string
	// Route is the HTTP route that was called. It is unused for a deposit and over MCP.
	Route discovery.Route
}

// ErrChallengeTooLarge means that a challenge exceeds its header's size limit, even without its optional parts.
var ErrChallengeTooLarge = errors.New("the challenge does not fit in a header")

// Receipt is the outcome of a payment's settlement.
type Receipt struct {
	// ErrorReason is empty if the payment has settled.
	ErrorReason x402.Reason
	// Transaction is zero if none is known.
	Transaction common.Hash
}

// EncodeChallenge adds every protocol's form of challenge to response.
func (s *Set) EncodeChallenge(response *Message, challenge Challenge) error {
	for _, protocol := range s.protocols {
		if err := protocol.EncodeChallenge(response, challenge); err != nil {
			return err
		}
	}
	return nil
}

// ListResponseHeaders returns the response headers of every protocol.
func (s *Set) ListResponseHeaders() (names []string) {
	for _, protocol := range s.protocols {
		names = append(names, protocol.ListResponseHeaders()...)
	}
	return names
}

// Payment is a request's payment, with the protocol that encodes its receipt. The zero value is no payment.
type Payment struct {
	gateway.Payment
	protocol Protocol
}

// DecodePayment returns the payment of request. Its error is payment.ErrInvalidIdempotencyKey.
func (s *Set) DecodePayment(request Message) (Payment, error) {
	key, err := getIdempotencyKey(request)
	if err != nil {
		return Payment{}, err
	}
	var decoded Payment
	for _, protocol := range s.protocols {
		if candidate := protocol.DecodeCredential(request); candidate.IsPresent() {
			decoded = Payment{Payment: candidate, protocol: protocol}
			break
		}
	}
	decoded.IdempotencyKey = key
	return decoded, nil
}

// MetaIdempotencyKey is the key of an MCP call's idempotency key in _meta.
const MetaIdempotencyKey = "tollgate/idempotency-key"

// getIdempotencyKey ignores the header of an MCP request, since a client sends the same headers with every call.
func getIdempotencyKey(request Message) (string, error) {
	if !request.IsMCP {
		return request.Header.Get(x402.HeaderIdempotencyKey), nil
	}
	value := request.Meta[MetaIdempotencyKey]
	key, _ := value.(string)
	if value != nil && key == "" {
		return "", payment.ErrInvalidIdempotencyKey
	}
	return key, nil
}

// EncodeReceipt adds the receipt of paid to response. A payment that never settled has none.
func (p Payment) EncodeReceipt(response Message, paid *audit.Payment) error {
	if p.Credential == nil || paid.State == audit.Authorized || paid.State == audit.Voided || paid.State == audit.Failed {
		return nil
	}
	return p.protocol.EncodeReceipt(response, p.Credential, Receipt{Transaction: paid.Inclusion.Tx})
}

// EncodeErrorReceipt adds an unsuccessful receipt to response if cause says that the settlement is pending or has failed.
func (p Payment) EncodeErrorReceipt(response Message, cause error) error {
	if p.Credential == nil {
		return nil
	}
	if pending, found := errors.AsType[*payment.PendingError](cause); found {
		return p.protocol.EncodeReceipt(response, p.Credential, Receipt{ErrorReason: x402.SettlementPending, Transaction: pending.Tx})
	}
	if required, found := errors.AsType[*gateway.PaymentRequiredError](cause); found && !required.PaymentID.IsZero() {
		return p.protocol.EncodeReceipt(response, p.Credential, Receipt{ErrorReason: required.Rejection.Reason})
	}
	return nil
}
