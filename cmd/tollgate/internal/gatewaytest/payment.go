package gatewaytest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"math/big"
	"net/http"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/params"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
)

// Wallet is a payer on the harness's chain.
type Wallet = devchain.Wallet

// InitialBalance is the balance of a wallet from NewWallet.
const InitialBalance = usdc.Amount(1_000_000)

// NewWallet creates a funded externally owned account.
func (h *Harness) NewWallet() Wallet { return h.NewWallets(1, InitialBalance)[0] }

// NewWallets creates count externally owned accounts, with amount in each.
func (h *Harness) NewWallets(count int, amount usdc.Amount) []Wallet {
	h.T.Helper()
	wallets, addresses := make([]Wallet, count), make([]common.Address, count)
	for i := range wallets {
		wallets[i] = h.Chain.NewKeyWallet()
		addresses[i] = wallets[i].Address
	}
	RequireNoError(h.T, h.Chain.Fund(context.Background(), amount, addresses...))
	return wallets
}

// Payment is a payment whose fields a test can change. It is signed when it is sent, unless Signature is set.
type Payment struct {
	Wallet Wallet
	usdc.Authorization
	Signature []byte
	Version   x402.Version
	Accepted  x402.PaymentRequirements
	// Identifier is sent in the payment-identifier extension.
	Identifier string
}

// NewPayment fetches the challenge of path, and builds its payment as the stock v2 client does.
func (r *Replica) NewPayment(wallet Wallet, path string) *Payment {
	r.harness.T.Helper()
	return r.NewPaymentFor(wallet, Request{Path: path})
}

// NewPaymentFor is NewPayment for any request that gets a 402.
func (r *Replica) NewPaymentFor(wallet Wallet, unpaid Request) *Payment {
	t := r.harness.T
	t.Helper()
	var challenge x402.PaymentRequired
	RequireNoError(t, x402.DecodeHeader(r.Do(unpaid).AssertStatus(t, http.StatusPaymentRequired).Header.Get(x402.HeaderChallenge), &challenge))
	requirements := challenge.Accepts[0]
	payment := &Payment{Wallet: wallet, Version: x402.V2, Accepted: requirements, Authorization: usdc.Authorization{
		From: wallet.Address, To: common.HexToAddress(requirements.PayTo), Value: Must(usdc.ParseUnits(requirements.Amount))(t),
		ValidBefore: usdc.At(r.harness.Chain.Now()) + usdc.UnixTime(requirements.MaxTimeoutSeconds),
	}}
	rand.Read(payment.Nonce[:])
	return payment
}

// AsV1 converts the payment, in place, to the stock v1 client's form.
func (p *Payment) AsV1() *Payment {
	p.Version, p.Accepted.Network = x402.V1, usdc.BaseSepolia.Name
	return p
}

func (p *Payment) signature() []byte {
	if p.Signature != nil {
		return p.Signature
	}
	signature, err := p.Wallet.Sign(p.Authorization)
	if err != nil {
		panic(err)
	}
	return signature
}

// SignedAuthorization returns the payment in the form that a third party can submit on chain.
func (p *Payment) SignedAuthorization() contracts.SignedAuthorization {
	return contracts.SignedAuthorization{Authorization: p.Authorization, Signature: p.signature()}
}

// Header returns the payment's HTTP header.
func (p *Payment) Header() (name, value string) {
	payload := x402.PaymentPayload{Version: p.Version, Payload: x402.NewExactEVMPayload(p.Authorization, p.signature())}
	if name = x402.HeaderPayment; p.Version == x402.V1 {
		name, payload.Scheme, payload.Network = x402.HeaderPaymentV1, p.Accepted.Scheme, p.Accepted.Network
	} else {
		payload.Accepted, _ = json.Marshal(p.Accepted)
	}
	if p.Identifier != "" {
		extension := &x402.PaymentIdentifier{}
		extension.Info.ID = p.Identifier
		payload.Extensions, _ = json.Marshal(x402.Extensions{PaymentIdentifier: extension})
	}
	value, err := x402.EncodeHeader(payload)
	if err != nil {
		panic(err)
	}
	return name, value
}

// EtherToWei converts whole ether to wei.
func EtherToWei(ether int64) *big.Int {
	return new(big.Int).Mul(big.NewInt(ether), big.NewInt(params.Ether))
}
