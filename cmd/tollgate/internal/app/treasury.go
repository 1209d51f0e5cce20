package app

import (
	"context"
	"net/http"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/redis/go-redis/v9"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/gateway/admin"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/lossbudget"
	"github.com/tollgate/tollgate/payment/losspolicy"
	"github.com/tollgate/tollgate/payment/operator"
	"github.com/tollgate/tollgate/payment/treasury"
	"github.com/tollgate/tollgate/tools"
)

func (s *Stores) newLossPolicy(options *Options, client redis.Scripter, gas losspolicy.GasSource, signatures *evm.SignatureVerifier) *losspolicy.Policy {
	settings := &options.Settings
	return losspolicy.New(losspolicy.Config{
		Store: lossbudget.RedisStore{Client: client}, History: s.Payments, Gas: gas, Signatures: signatures, GasCost: NewGasCostPolicy(settings),
		MaxUnrecoveredGas: lossbudget.Gas(settings.MaxUnrecoveredGas), SettleTimeout: settings.SettleTimeout, Log: options.Log,
	})
}

func (s *Stores) newTreasury(options *Options, shared payment.Config, backend treasury.Backend, recoverer *payment.Recoverer, losses *losspolicy.Policy) *treasury.Treasury {
	return treasury.New(treasury.Config{
		Transfers: s.Transfers, Accounts: s.Accounts, Reconciler: s.Reconciler,
		NetworkID: audit.PrimaryNetwork, Network: options.Settings.Network, Key: options.Secrets.TreasuryKey, MinWithdrawal: options.Settings.MinWithdrawal,
		Chain: s.Chain, Node: s.Node, Backend: backend, Recoverer: recoverer, Losses: losses, WakeRecovery: shared.WakeRecovery, Timing: shared.Timing, Log: shared.Log,
	})
}

func (s *Stores) newOperator(shared payment.Config, treasuryService *treasury.Treasury, restrictions *operator.Restrictions, toolExists func(string) bool) *operator.Operator {
	return operator.New(operator.Config{
		Payments: s.Payments, Transfers: s.Transfers, Accounts: s.Accounts, Actions: s.Actions, Reconciler: s.Reconciler,
		Chain: s.Chain, Treasury: treasuryService, Restrictions: restrictions, ToolExists: toolExists, WakeRecovery: shared.WakeRecovery, Log: shared.Log,
	})
}

// recordStartup stores the configured wallets and relayers.
func (s *Stores) recordStartup(ctx context.Context, options *Options) error {
	relayers := make([]common.Address, len(options.Secrets.RelayerKeys))
	for i, key := range options.Secrets.RelayerKeys {
		relayers[i] = crypto.PubkeyToAddress(key.PublicKey)
	}
	return treasury.RecordStartup(ctx, treasury.StartupConfig{Reconciler: s.Reconciler, Journal: s.Journal, Node: s.Node, Wallets: s.Chain.Wallets(), Relayers: relayers})
}

func (s *Stores) newAdminHandler(options *Options, services *Services, catalog func() *tools.Catalog, checkReady func(context.Context) error, clientIP func(*http.Request) string) http.Handler {
	return admin.New(admin.Config{
		Token: options.Secrets.AdminToken, Network: options.Settings.Network, PayTo: options.PayTo(), Compliance: options.Settings.Compliance,
		Payments: s.Payments, Transfers: s.Transfers, Accounts: s.Accounts, Actions: s.Actions, Reports: s.Reports, Reconciliations: s.Reconciler,
		Operator: services.Operator, Treasury: services.Treasury, Chain: s.Chain, Relay: services.relay,
		Catalog: catalog, IsToolPaused: services.restrictions.IsToolPaused, CheckReady: checkReady, ClientIP: clientIP, Log: options.Log,
	})
}
