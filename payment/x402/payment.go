package x402

import (
	"encoding/json"
	"errors"
	"strconv"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// MaxSignatureBytes fits a passkey wallet's signature with its deployment call.
const MaxSignatureBytes = 4096

// PaymentPayload is the wire format of a payment, in either version.
type PaymentPayload struct {
	Version Version `json:"x402Version"`
	// Scheme and Network are the only challenge fields that v1 echoes.
	Scheme  string `json:"scheme,omitempty"`
	Network string `json:"network,omitempty"`
	// Accepted, Resource and Extensions are v2 only. A client echoes them unchanged, unknown fields included.
	Accepted   json.RawMessage `json:"accepted,omitempty"`
	Resource   json.RawMessage `json:"resource,omitempty"`
	Extensions json.RawMessage `json:"extensions,omitempty"`
	Payload    ExactEVMPayload `json:"payload"`
}

// ExactEVMPayload is the wire format of a signed EIP-3009 authorization.
type ExactEVMPayload struct {
	Signature     string `json:"signature"`
	Authorization struct {
		From        string `json:"from"`
		To          string `json:"to"`
		Value       string `json:"value"`
		ValidAfter  string `json:"validAfter"`
		ValidBefore string `json:"validBefore"`
		Nonce       string `json:"nonce"`
	} `json:"authorization"`
}

// NewExactEVMPayload returns the wire format of a signed authorization.
func NewExactEVMPayload(a usdc.Authorization, signature []byte) ExactEVMPayload {
	payload := ExactEVMPayload{Signature: hexutil.Encode(signature)}
	wire := &payload.Authorization
	wire.From, wire.To, wire.Value, wire.Nonce = a.From.Hex(), a.To.Hex(), a.Value.Units(), a.Nonce.String()
	wire.ValidAfter, wire.ValidBefore = strconv.FormatUint(uint64(a.ValidAfter), 10), strconv.FormatUint(uint64(a.ValidBefore), 10)
	return payload
}

// Payment is a decoded payment. Nothing in it has been verified.
type Payment struct {
	Version       Version
	Authorization usdc.Authorization
	Signature     []byte
	// Accepted is the payer's unsigned echo of the requirements. In v1 it has only scheme and network.
	Accepted PaymentRequirements
	// Identifier is the id of the payment-identifier extension, if any.
	Identifier string
}

// ParsePayment decodes a payment header. Its error is a *RejectedError.
func ParsePayment(header string) (*Payment, error) {
	var payload PaymentPayload
	if err := DecodeHeader(header, &payload); err != nil {
		return nil, Rejectf(InvalidPayload, "%v", err)
	}
	return payload.Parse()
}

// Parse decodes the payload's strings into typed values. Its error is a *RejectedError.
func (p PaymentPayload) Parse() (*Payment, error) {
	payment := &Payment{Version: p.Version}
	switch p.Version {
	case V1:
		payment.Accepted = PaymentRequirements{Scheme: p.Scheme, Network: p.Network}
	case V2:
		if err := json.Unmarshal(p.Accepted, &payment.Accepted); err != nil {
			return nil, Rejectf(InvalidPayload, "accepted must be the chosen entry of the challenge: %v", err)
		}
	default:
		return nil, Rejectf(InvalidVersion, "x402Version must be 1 or 2, not %d", p.Version)
	}
	if payment.Accepted.Scheme != SchemeExact {
		return nil, Rejectf(UnsupportedScheme, "the scheme must be %q, not %.40q", SchemeExact, payment.Accepted.Scheme)
	}
	if len(p.Extensions) > 0 {
		var extensions Extensions
		if err := json.Unmarshal(p.Extensions, &extensions); err != nil {
			return nil, Rejectf(InvalidPayload, "extensions: %v", err)
		}
		if extensions.PaymentIdentifier != nil {
			payment.Identifier = extensions.PaymentIdentifier.Info.ID
		}
	}
	if err := p.Payload.parseInto(payment); err != nil {
		return nil, err
	}
	return payment, nil
}

func (p ExactEVMPayload) parseInto(payment *Payment) error {
	wire, a := p.Authorization, &payment.Authorization
	if a.From.UnmarshalText([]byte(wire.From)) != nil {
		return Rejectf(InvalidPayload, "authorization.from must be a 0x address")
	}
	if a.To.UnmarshalText([]byte(wire.To)) != nil {
		return Rejectf(InvalidPayload, "authorization.to must be a 0x address")
	}
	if (*common.Hash)(&a.Nonce).UnmarshalText([]byte(wire.Nonce)) != nil {
		return Rejectf(InvalidPayload, "authorization.nonce must be 32 bytes of 0x hex")
	}
	var err error
	payment.Signature, err = hexutil.Decode(p.Signature)
	if err != nil || len(payment.Signature) > MaxSignatureBytes {
		return Rejectf(InvalidPayload, "signature must be at most %d bytes of 0x hex", MaxSignatureBytes)
	}
	a.Value, err = parseNumber[usdc.Amount]("value", wire.Value, ValueMismatch)
	if err != nil {
		return err
	}
	a.ValidAfter, err = parseNumber[usdc.UnixTime]("validAfter", wire.ValidAfter, NotYetValid)
	if err != nil {
		return err
	}
	a.ValidBefore, err = parseNumber[usdc.UnixTime]("validBefore", wire.ValidBefore, Expired)
	return err
}

// parseNumber parses a decimal string. A value above 63 bits is rejected with the reason tooLarge.
func parseNumber[N usdc.Amount | usdc.UnixTime](field, text string, tooLarge Reason) (N, error) {
	number, err := strconv.ParseUint(text, 10, 63)
	if errors.Is(err, strconv.ErrRange) {
		return 0, Rejectf(tooLarge, "authorization.%s is too large", field)
	}
	if err != nil {
		return 0, Rejectf(InvalidPayload, "authorization.%s must be a whole number in a string", field)
	}
	return N(number), nil
}
