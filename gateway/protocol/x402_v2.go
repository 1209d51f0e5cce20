package protocol

import (
	"encoding/base64"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"

	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/discovery"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

// maxChallengeJSONBytes is 7,000 bytes in base64. Stock clients echo the challenge beside their signature,
// and that header too must stay under the 8 KB that proxies allow.
const maxChallengeJSONBytes = 5250

var paymentIdentifierExtension = &x402.PaymentIdentifier{Schema: jsontext.Value(
	`{"type":"object","required":["required"],"properties":{"required":{"type":"boolean"},"id":{"type":"string","minLength":16,"maxLength":128}}}`)}

// x402V2 sends its challenge in a header, or over MCP as the content of the result.
type x402V2 struct {
	*x402Receipts
	bazaars *toolCache[bazaarKey, []jsontext.Value]
}

type bazaarKey struct {
	tool  *tools.Tool
	route discovery.Route
}

func newX402V2(config Config) x402V2 {
	return x402V2{&x402Receipts{config.Network}, newToolCache(config.GetCatalog, listBazaarCandidates)}
}

// listBazaarCandidates returns the bazaar extensions to try in a header, from the largest to nil.
func listBazaarCandidates(key bazaarKey) ([]jsontext.Value, error) {
	if key.tool == nil {
		return []jsontext.Value{nil}, nil
	}
	variants, err := discovery.BuildBazaarVariants(key.tool, key.route)
	variants = slices.DeleteFunc(variants, func(variant jsontext.Value) bool { return len(variant) > maxChallengeJSONBytes })
	return append(variants, nil), err
}

func (x402V2) ListResponseHeaders() []string {
	return []string{x402.HeaderChallenge, x402.HeaderReceipt}
}

func (x402V2) DecodeCredential(request Message) gateway.Payment {
	if value := request.Meta[MetaPayment]; value != nil {
		return newX402Payment(parseMetaPayment(value))
	}
	return decodeX402Header(request, x402.HeaderPayment)
}

func parseMetaPayment(value any) (*x402.Payment, error) {
	var payload x402.PaymentPayload
	text, err := jsonv1.Marshal(value)
	if err == nil {
		// The v1 API matches names as x402.ParsePayment does.
		err = jsonv1.Unmarshal(text, &payload)
	}
	if err != nil {
		return nil, x402.Rejectf(x402.InvalidPayload, "_meta[%q] must be an x402 payment, as an object: %v", MetaPayment, err)
	}
	return payload.Parse()
}

func (p x402V2) EncodeChallenge(response *Message, challenge Challenge) (err error) {
	required := &x402.PaymentRequired{
		Version: x402.V2, Error: string(challenge.Rejection.Reason), Resource: NewResource(challenge.Tool, challenge.URL), Accepts: challenge.Accepts,
		Extensions: &x402.Extensions{PaymentIdentifier: paymentIdentifierExtension},
	}
	if response.IsMCP {
		response.Body, err = json.Marshal(required, challengeOptions)
		return err
	}
	candidates, err := p.bazaars.get(bazaarKey{challenge.Tool, challenge.Route})
	if err != nil {
		return err
	}
	for _, bazaar := range candidates {
		required.Extensions.Bazaar = bazaar
		text, err := json.Marshal(required, challengeOptions)
		if err != nil {
			return err
		}
		if len(text) <= maxChallengeJSONBytes {
			response.Header.Set(x402.HeaderChallenge, base64.StdEncoding.EncodeToString(text))
			return nil
		}
	}
	return ErrChallengeTooLarge
}
