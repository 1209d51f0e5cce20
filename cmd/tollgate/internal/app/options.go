package app

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
	"github.com/tollgate/tollgate/payment/losspolicy"
)

// Options describe a deployment.
type Options struct {
	Settings config.Settings
	Secrets  config.Secrets
	Log      *slog.Logger
	// TimeScale multiplies every background interval and timeout. Tests shorten them with it, and zero means 1.
	TimeScale float64
}

func (o *Options) getTimeScale() float64 { return cmp.Or(o.TimeScale, 1) }

func (o *Options) scaleDuration(d time.Duration) time.Duration {
	return time.Duration(float64(d) * o.getTimeScale())
}

// Treasury is the wallet that outbound transfers come from.
func (o *Options) Treasury() common.Address {
	return crypto.PubkeyToAddress(o.Secrets.TreasuryKey.PublicKey)
}

// PayTo is the wallet that payments go to.
func (o *Options) PayTo() common.Address {
	if o.Settings.PayTo != nil {
		return *o.Settings.PayTo
	}
	return o.Treasury()
}

// NewChainReader returns a reader of the deployment's wallets through node.
func (o *Options) NewChainReader(node *rpcclient.Client) evm.ChainReader {
	return evm.ChainReader{Node: node, Token: o.Settings.Network.Token, PayTo: o.PayTo(), Treasury: o.Treasury(), Confirmations: o.Settings.Confirmations}
}

// ListQuotes returns the terms of each configured tool.
func (o *Options) ListQuotes() []payment.Quote {
	quotes := make([]payment.Quote, len(o.Settings.Tools))
	for i, tool := range o.Settings.Tools {
		quotes[i] = payment.Quote{Subject: string(tool.Name), Price: tool.Price}
		if tool.Seller != nil {
			quotes[i].Seller, quotes[i].SellerFraction = tool.Seller.Address, tool.Seller.Share
		}
	}
	return quotes
}

// NewGasCostPolicy returns the policy that settings configure.
func NewGasCostPolicy(settings *config.Settings) losspolicy.GasCostPolicy {
	return losspolicy.GasCostPolicy{Network: settings.Network, NativeCoinPrice: settings.NativeCoinPrice, MaxGasCostRatio: settings.MaxGasCostRatio}
}
