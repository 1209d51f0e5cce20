// Package x402 defines the wire formats of the x402 protocol, versions 1 and 2.
package x402

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
)

// Version is a version of the protocol.
type Version int

// The versions in use.
const (
	V1 Version = 1
	V2 Version = 2
)

// Header names.
const (
	HeaderChallenge      = "Payment-Required"
	HeaderPayment        = "Payment-Signature"
	HeaderPaymentV1      = "X-Payment"
	HeaderReceipt        = "Payment-Response"
	HeaderReceiptV1      = "X-Payment-Response"
	HeaderPaymentID      = "X-Payment-Id"
	HeaderIdempotencyKey = "Idempotency-Key"
)

// SchemeExact pays a fixed amount by an EIP-3009 authorization.
const SchemeExact = "exact"

// Flow is the order of settlement and execution, advertised in extra.paymentFlow.
type Flow string

const (
	// FlowUpfront settles the payment before the tool runs. A failed call is refunded.
	FlowUpfront Flow = "upfront"
	// FlowAuthorization settles the payment after the tool succeeds. A failed call is voided.
	FlowAuthorization Flow = "authorization"
)

// IsValid reports whether f is FlowUpfront or FlowAuthorization.
func (f Flow) IsValid() bool { return f == FlowUpfront || f == FlowAuthorization }

// PaymentRequired is the v2 challenge, carried in a header.
type PaymentRequired struct {
	Version    Version               `json:"x402Version"`
	Error      string                `json:"error,omitempty"`
	Resource   Resource              `json:"resource"`
	Accepts    []PaymentRequirements `json:"accepts"`
	Extensions *Extensions           `json:"extensions,omitempty"`
}

// Resource identifies the paid endpoint.
type Resource struct {
	URL         string `json:"url"`
	Description string `json:"description,omitempty"`
	MimeType    string `json:"mimeType,omitempty"`
}

// PaymentRequirements is one entry of a v2 challenge's accepts.
type PaymentRequirements struct {
	Scheme            string `json:"scheme"`
	Network           string `json:"network"`
	Amount            string `json:"amount"`
	Asset             string `json:"asset"`
	PayTo             string `json:"payTo"`
	MaxTimeoutSeconds int    `json:"maxTimeoutSeconds"`
	Extra             Extra  `json:"extra"`
}

// PaymentRequirementsV1 is one entry of a v1 challenge's accepts. The reference clients reject an entry that omits a string field.
type PaymentRequirementsV1 struct {
	Scheme            string          `json:"scheme"`
	Network           string          `json:"network"`
	MaxAmountRequired string          `json:"maxAmountRequired"`
	Resource          string          `json:"resource"`
	Description       string          `json:"description"`
	MimeType          string          `json:"mimeType"`
	PayTo             string          `json:"payTo"`
	MaxTimeoutSeconds int             `json:"maxTimeoutSeconds"`
	Asset             string          `json:"asset"`
	OutputSchema      json.RawMessage `json:"outputSchema,omitempty"`
	Extra             Extra           `json:"extra"`
}

// Extra carries the token's EIP-712 domain and the challenge's memo.
type Extra struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Memo        Memo   `json:"memo,omitempty"`
	PaymentFlow Flow   `json:"paymentFlow,omitempty"`
}

// Extensions holds the v2 extensions that Tollgate knows.
type Extensions struct {
	PaymentIdentifier *PaymentIdentifier `json:"payment-identifier,omitempty"`
	SignIn            *SignIn            `json:"sign-in-with-x,omitempty"`
	// Bazaar describes the resource to directories. A payment's echo of it is never read.
	Bazaar json.RawMessage `json:"bazaar,omitempty"`
}

// PaymentIdentifier is x402's own idempotency key. The server offers it and the client adds the id.
type PaymentIdentifier struct {
	Info struct {
		Required bool   `json:"required"`
		ID       string `json:"id,omitempty"`
	} `json:"info"`
	Schema json.RawMessage `json:"schema,omitempty"`
}

// Receipt is the settlement response to a payer.
type Receipt struct {
	Success bool `json:"success"`
	// ErrorReason is set if Success is false.
	ErrorReason Reason `json:"errorReason,omitempty"`
	Transaction string `json:"transaction"`
	Network     string `json:"network"`
	Payer       string `json:"payer,omitempty"`
}

// EncodeHeader encodes value as JSON in padded, standard base64.
func EncodeHeader(value any) (string, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return "", fmt.Errorf("encode x402 header: %w", err)
	}
	return base64.StdEncoding.EncodeToString(text), nil
}

// DecodeHeader decodes the output of EncodeHeader into target.
func DecodeHeader(header string, target any) error {
	text, err := base64.StdEncoding.DecodeString(header)
	if err != nil {
		return fmt.Errorf("the header is not base64: %w", err)
	}
	if err := json.Unmarshal(text, target); err != nil {
		return fmt.Errorf("the header is not x402 JSON: %w", err)
	}
	return nil
}
