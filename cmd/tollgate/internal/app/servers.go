package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/auth"
	"github.com/tollgate/tollgate/gateway/httpapi"
	"github.com/tollgate/tollgate/gateway/metrics"
	"github.com/tollgate/tollgate/gateway/ratelimit"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/membudget"
)

// transport is the HTTP servers in front of the call pipeline.
type transport struct {
	public, admin *httpapi.Server
	// memory is the budget of the public server's requests.
	memory       *membudget.Budget
	drainTimeout time.Duration
}

func newTransport(options *Options, stores *Stores, services *Services, redis *redisClients, catalog *atomic.Pointer[tools.Catalog]) *transport {
	settings, log := &options.Settings, options.Log
	// A request that needs nothing else from Redis waits for only a small part of its timeout.
	limiter := ratelimit.New(redis.commands, ratelimit.Limits(settings.RateLimits), log, ratelimit.WithFallbackAfter(redis.commands.Timeout()/20))
	memory := membudget.New(settings.MaxBufferedBytes)
	challenger := gateway.NewChallenger(services.quoter, services.exact)
	admission := gateway.NewAdmission(gateway.AdmissionConfig{
		MaxCalls: settings.MaxCalls, GetCatalog: catalog.Load, IsToolPaused: services.restrictions.IsToolPaused, Challenger: challenger,
	})
	recorder := metrics.New(metrics.Sources{
		CheckReady: admission.CheckReady, GetCatalog: catalog.Load, GetBufferedBytes: memory.UsedBytes,
		Relay: services.relay, Losses: services.losses, Treasury: services.Treasury,
		Payments: stores.Payments, Transfers: stores.Transfers, Reconciler: stores.Reconciler,
	}, log)
	pipeline := gateway.NewPipeline(gateway.Config{
		GetCatalog: catalog.Load, Admission: admission, Challenger: challenger, Processor: services.processor, Limiter: limiter, Metrics: recorder, Log: log,
	})

	shared := httpapi.ServerConfig{TrustedProxies: settings.TrustedProxies, SettleTimeout: settings.SettleTimeout, CheckReady: admission.CheckReady, Log: log}
	public := httpapi.NewPublicServer(httpapi.Config{
		ServerConfig: shared, PublicURL: settings.PublicURL, Network: settings.Network, PayTo: options.PayTo(),
		MaxBodyBytes: settings.MaxBodyBytes, MaxCalls: settings.MaxCalls, LowBalance: settings.LowBalance, Compliance: settings.Compliance,
		GetCatalog: catalog.Load, Pipeline: pipeline, Challenger: challenger, Payments: services.processor, Treasury: services.Treasury,
		Accounts: stores.Accounts, Reports: stores.Reports,
		APIKeys: services.apiKeys, SignIns: auth.NewSignInService(redis.challenges, services.signatures, settings.Network.ChainID),
		Limiter: limiter, MCPCancellations: redis.mcpCancellations, Memory: memory, Metrics: recorder,
	})
	var adminHandler http.Handler
	if options.Secrets.AdminToken != "" {
		adminHandler = stores.newAdminHandler(options, services, catalog.Load, admission.CheckReady, httpapi.NewClientIPExtractor(settings.TrustedProxies))
	}
	return &transport{
		public: public, admin: httpapi.NewAdminServer(shared, recorder, adminHandler),
		memory: memory, drainTimeout: httpapi.GetMaxCallDuration(settings.SettleTimeout),
	}
}

// defaultAdminListen is for a deployment that has an admin token and names no address.
const defaultAdminListen = "127.0.0.1:8403"

// listen starts the servers. adminURL is empty if the admin port is off. A server that stops by itself is reported on failed.
func (t *transport) listen(options *Options, failed chan<- error) (publicURL, adminURL string, err error) {
	if options.Settings.AdminListen != "" || options.Secrets.AdminToken != "" {
		adminURL, err = startServer(t.admin, "admin_listen", cmp.Or(options.Settings.AdminListen, defaultAdminListen), failed)
		if err != nil {
			return "", "", err
		}
	}
	publicURL, err = startServer(t.public, "listen", options.Settings.Listen, failed)
	return publicURL, adminURL, err
}

func startServer(server *httpapi.Server, setting, address string, failed chan<- error) (url string, err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", fmt.Errorf("%s: %w", setting, err)
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			failed <- fmt.Errorf("%s: %w", setting, err)
		}
	}()
	return "http://" + listener.Addr().String(), nil
}

// drain accepts no new calls, and waits until those in progress are committed.
func (t *transport) drain(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, t.drainTimeout)
	defer cancel()
	return t.public.Shutdown(ctx)
}

func (t *transport) close() {
	// Nothing can be done about a socket that does not close cleanly.
	_, _ = t.public.Close(), t.admin.Close()
}

// GetBufferedBytes returns the part of max_buffered_bytes that is in use.
func (a *App) GetBufferedBytes() int64 { return a.transport.memory.UsedBytes() }
