package protocol

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/scheme/exact"
	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools"
)

// The keys of x402 in the _meta of an MCP message.
const (
	MetaPayment = "x402/payment"
	MetaReceipt = "x402/payment-response"
)

// maxDescriptionRunes keeps a tool's description within a header, and within the limit of some directories.
const maxDescriptionRunes = 500

// NewResource describes tool at url. tool is nil for a deposit.
func NewResource(tool *tools.Tool, url string) x402.Resource {
	resource := x402.Resource{URL: url, Description: "A deposit into a prepaid account", MimeType: "application/json"}
	if tool != nil {
		resource.Description = fmt.Sprintf("%.*s", maxDescriptionRunes, tool.Description)
	}
	return resource
}

// challengeOptions skip the checks that would slow each 402 down, or fail it because of a caller's or a seller's text.
var challengeOptions = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))

func newX402Payment(parsed *x402.Payment, err error) gateway.Payment {
	if err != nil {
		return gateway.Payment{DecodeErr: err}
	}
	return gateway.Payment{Credential: exact.Credential{Payment: parsed}}
}

func decodeX402Header(request Message, name string) gateway.Payment {
	header := request.Header.Get(name)
	if request.IsMCP || header == "" {
		return gateway.Payment{}
	}
	return newX402Payment(x402.ParsePayment(header))
}

// x402Receipts encodes the receipts of both versions. Either header may carry a payment of either version,
// so the payment's own version selects the format.
type x402Receipts struct{ network usdc.Network }

func (r *x402Receipts) EncodeReceipt(response Message, credential payment.Credential, receipt Receipt) error {
	presented := credential.(exact.Credential)
	encoded := x402.Receipt{
		Success: receipt.ErrorReason == "", ErrorReason: receipt.ErrorReason,
		Network: r.network.ChainID.CAIP2(), Payer: presented.Authorization.From.Hex(),
	}
	if encoded.Success || receipt.Transaction != (common.Hash{}) {
		encoded.Transaction = receipt.Transaction.Hex()
	}
	if response.IsMCP {
		response.Meta[MetaReceipt] = encoded
		return nil
	}
	name := x402.HeaderReceipt
	if presented.Version == x402.V1 {
		name, encoded.Network = x402.HeaderReceiptV1, r.network.Name
	}
	value, err := x402.EncodeHeader(encoded)
	if err != nil {
		return err
	}
	response.Header.Set(name, value)
	return nil
}
