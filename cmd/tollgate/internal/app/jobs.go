package app

import (
	"context"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/jobs"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/treasury"
	"github.com/tollgate/tollgate/tools"
)

// payoutInterval is the time between checks of sellers' balances, before Options.TimeScale.
const payoutInterval = time.Minute

func startJobs(ctx context.Context, options *Options, stores *Stores, treasuryService *treasury.Treasury, getCatalog func() *tools.Catalog) (*jobs.Runner, error) {
	settings := &options.Settings
	return jobs.Start(ctx, jobs.Config{
		Pool: stores.Pool, Reconciler: stores.Reconciler, Payments: stores.Payments, Journal: stores.Journal, Reports: stores.Reports,
		Chain: stores.Chain, ReconcileInterval: settings.ReconcileInterval, ResultTTL: settings.ResultTTL, Log: options.Log,
		ListPrices: func() (prices []usdc.Amount) {
			for _, tool := range getCatalog().All() {
				prices = append(prices, tool.Price)
			}
			return prices
		},
		PayoutInterval: options.scaleDuration(payoutInterval),
		PayOut: func(ctx context.Context) error {
			_, err := treasuryService.PayOut(ctx, settings.PayoutThreshold, nil)
			return err
		},
	})
}
