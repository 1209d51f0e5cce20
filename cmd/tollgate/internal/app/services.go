package app

import (
	"context"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/challenge"
	"github.com/tollgate/tollgate/gateway/auth"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/evm"
	"github.com/tollgate/tollgate/payment/evm/relay"
	"github.com/tollgate/tollgate/payment/losspolicy"
	"github.com/tollgate/tollgate/payment/operator"
	"github.com/tollgate/tollgate/payment/recovery"
	"github.com/tollgate/tollgate/payment/scheme/exact"
	"github.com/tollgate/tollgate/payment/scheme/prepaid"
	"github.com/tollgate/tollgate/payment/treasury"
)

// Intervals of the background loops, before Options.TimeScale.
const (
	recoveryPollInterval      = time.Second
	recoveryVisibilityTimeout = 5 * time.Second
	// cacheRefreshInterval is how soon a restriction or a revoked API key reaches every replica.
	cacheRefreshInterval = time.Second
)

// Services are the payment services of a deployment. An outbound transfer that they create
// is sent by the recovery loop of a running gateway.
type Services struct {
	Treasury *treasury.Treasury
	Operator *operator.Operator

	relay        *relay.Relay
	signatures   *evm.SignatureVerifier
	losses       *losspolicy.Policy
	restrictions *operator.Restrictions
	apiKeys      *auth.APIKeyService
	quoter       *payment.Quoter
	exact        *exact.Scheme
	processor    *payment.Processor
	recovery     *recovery.Worker
}

// servingDependencies are those of a running gateway. A command that takes no payments leaves all but toolExists unset.
type servingDependencies struct {
	redis      redis.Scripter
	challenges *challenge.Store
	toolExists func(name string) bool
	done       <-chan struct{}
}

// NewServices returns the services for an operator's command.
func (s *Stores) NewServices(ctx context.Context, options *Options) (*Services, error) {
	return s.newServices(ctx, options, servingDependencies{toolExists: options.Settings.MayDefineTool})
}

func (s *Stores) newServices(ctx context.Context, options *Options, serving servingDependencies) (*Services, error) {
	backend, err := s.newRelay(ctx, options)
	if err != nil {
		return nil, err
	}
	settings, log, wakeup := &options.Settings, options.Log, recovery.NewWakeup()
	signatures := evm.NewSignatureVerifier(backend, settings.WalletFactories)
	restrictions := operator.NewRestrictions(s.Actions)
	apiKeys := auth.NewAPIKeyService(s.Accounts, options.scaleDuration(cacheRefreshInterval))
	quoter := payment.NewQuoter(serving.challenges, options.PayTo())
	losses := s.newLossPolicy(options, serving.redis, backend, signatures)
	exactScheme := exact.New(exact.Config{
		NetworkID: audit.PrimaryNetwork, Network: settings.Network, PayTo: options.PayTo(), RequireMemo: settings.RequireMemo,
		Chain: backend, Signatures: signatures, Quotes: quoter, CheckGasCost: losses.CheckQuote, IsWalletBlocked: restrictions.IsWalletBlocked,
	})
	paymentConfig := payment.Config{
		Store:      s.Payments,
		Schemes:    map[payment.SchemeName]payment.Scheme{payment.SchemeExact: exactScheme, payment.SchemePrepaid: prepaid.New(apiKeys)},
		Submitters: map[audit.NetworkID]payment.Submitter{audit.PrimaryNetwork: backend},
		Losses:     losses, WakeRecovery: wakeup.Notify, Done: serving.done, Log: log,
		Timing: payment.NewTiming(payment.TimingSettings{
			SettleTimeout: settings.SettleTimeout, ResumeWindow: settings.ResumeWindow, Confirmations: settings.Confirmations, TimeScale: options.getTimeScale(),
		}),
	}
	recoverer := payment.NewRecoverer(paymentConfig)
	treasuryService := s.newTreasury(options, paymentConfig, backend, recoverer, losses)
	return &Services{
		Treasury: treasuryService, Operator: s.newOperator(paymentConfig, treasuryService, restrictions, serving.toolExists),
		relay: backend, signatures: signatures, losses: losses, restrictions: restrictions, apiKeys: apiKeys, quoter: quoter, exact: exactScheme,
		processor: payment.NewProcessor(paymentConfig),
		recovery: recovery.NewWorker(recovery.Config{
			Queue: s.RecoveryQueue, Observer: backend, Inbound: recoverer, Treasury: treasuryService, Wakeup: wakeup, Log: log,
			PollInterval: options.scaleDuration(recoveryPollInterval), VisibilityTimeout: options.scaleDuration(recoveryVisibilityTimeout),
		}),
	}, nil
}

// run runs the background loops until ctx ends.
func (s *Services) run(ctx context.Context, options *Options) {
	var loops sync.WaitGroup
	loops.Go(func() { s.relay.Run(ctx) })
	loops.Go(func() { s.losses.Run(ctx) })
	loops.Go(func() { s.restrictions.Run(ctx, options.scaleDuration(cacheRefreshInterval)) })
	loops.Go(func() { s.recovery.Run(ctx) })
	loops.Wait()
}
