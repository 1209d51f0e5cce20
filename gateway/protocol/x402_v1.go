package protocol

import (
	"encoding/json/jsontext"
	"encoding/json/v2"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

// x402V1 sends its challenge as the body of an HTTP response.
type x402V1 struct {
	*x402Receipts
	outputSchemas *toolCache[*tools.Tool, jsontext.Value]
}

func newX402V1(config Config) x402V1 {
	return x402V1{&x402Receipts{config.Network}, newToolCache(config.GetCatalog, func(tool *tools.Tool) (jsontext.Value, error) {
		return encodeOutputSchema(tool, config.EncodeErrorTable)
	})}
}

// encodeOutputSchema describes the arguments, the output and the errors of tool. It returns nil for a deposit.
func encodeOutputSchema(tool *tools.Tool, encodeErrorTable func(*tools.Tool) (jsontext.Value, error)) (jsontext.Value, error) {
	if tool == nil {
		return nil, nil
	}
	errorTable, err := encodeErrorTable(tool)
	if err != nil {
		return nil, err
	}
	output := tool.ExampleOutput
	if output == nil {
		output = jsontext.Value("{}")
	}
	return json.Marshal(struct {
		Input  jsontext.Value `json:"input"`
		Output jsontext.Value `json:"output"`
		Errors jsontext.Value `json:"errors"`
	}{tool.InputSchema, output, errorTable}, challengeOptions)
}

func (x402V1) ListResponseHeaders() []string { return []string{x402.HeaderReceiptV1} }

func (x402V1) DecodeCredential(request Message) gateway.Payment {
	return decodeX402Header(request, x402.HeaderPaymentV1)
}

// challengeV1 is a v1 challenge that is also an error body of the API.
type challengeV1 struct {
	Detail        string                       `json:"detail"`
	Error         string                       `json:"error"`
	Reason        x402.Reason                  `json:"reason"`
	PaymentStatus audit.State                  `json:"payment_status,omitzero"`
	PaymentID     audit.PaymentID              `json:"payment_id,omitzero"`
	Version       x402.Version                 `json:"x402Version"`
	Accepts       []x402.PaymentRequirementsV1 `json:"accepts"`
}

// EncodeChallenge derives its accepts from those of v2, so that the two cannot disagree.
func (p x402V1) EncodeChallenge(response *Message, challenge Challenge) error {
	if response.IsMCP {
		return nil
	}
	outputSchema, err := p.outputSchemas.get(challenge.Tool)
	if err != nil {
		return err
	}
	resource, rejection := NewResource(challenge.Tool, challenge.URL), challenge.Rejection
	body := &challengeV1{
		Detail: rejection.Detail, Error: rejection.Detail, Reason: rejection.Reason,
		PaymentStatus: challenge.PaymentState, PaymentID: challenge.PaymentID, Version: x402.V1,
	}
	for _, terms := range challenge.Accepts {
		// v1 clients reject the whole challenge if an entry has another scheme.
		if terms.Scheme == x402.SchemeExact {
			body.Accepts = append(body.Accepts, x402.PaymentRequirementsV1{
				Scheme: terms.Scheme, Network: p.network.Name, MaxAmountRequired: terms.Amount, Asset: terms.Asset, PayTo: terms.PayTo,
				MaxTimeoutSeconds: terms.MaxTimeoutSeconds, Extra: terms.Extra,
				Resource: resource.URL, Description: resource.Description, MimeType: resource.MimeType, OutputSchema: outputSchema,
			})
		}
	}
	response.Body, err = json.Marshal(body, challengeOptions)
	return err
}
