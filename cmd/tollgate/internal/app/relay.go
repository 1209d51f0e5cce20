package app

import (
	"context"

	"github.com/tollgate/tollgate/payment/evm/relay"
)

func (s *Stores) newRelay(ctx context.Context, options *Options) (*relay.Relay, error) {
	settings := &options.Settings
	return relay.New(ctx, relay.Config{
		Network: settings.Network, Node: s.Node, Journal: s.Journal, Payers: s.Payments, Database: s.DB,
		Keys: options.Secrets.RelayerKeys, PayTo: options.PayTo(), Confirmations: settings.Confirmations, MaxFeePerGas: settings.MaxFeePerGas,
		Timing: relay.NewTiming(options.getTimeScale()), Log: options.Log,
	})
}
