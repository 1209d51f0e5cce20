// Package httpapi is the HTTP transport of the call pipeline: the public routes, the admin port's server,
// delivery tracking, and the one mapping of errors to statuses.
package httpapi

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/accounts"
	"github.com/tollgate/tollgate/audit/report"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/auth"
	"github.com/tollgate/tollgate/gateway/mcpcancel"
	"github.com/tollgate/tollgate/gateway/ratelimit"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/membudget"
)

// Limits that no setting changes.
const (
	// maxHeaderBytes is twice the size of a payment with the longest signature.
	maxHeaderBytes = 32 << 10
	// maxHeaderReadBytes only backs up limitHeaders, because net/http rejects a request in plain text.
	maxHeaderReadBytes = 4 * maxHeaderBytes
	readHeaderTimeout  = 10 * time.Second
	readTimeout        = 30 * time.Second
	// idleTimeout exceeds that of common load balancers, so that the balancer closes first.
	idleTimeout = 2 * time.Minute
	// responseWriteTimeout starts at a response's first byte. Each step before that has its own timeout.
	responseWriteTimeout = time.Minute
	// spareConnCount is how many connections may stay open beyond MaxCalls before idle ones are closed.
	spareConnCount = 4096
)

// GetMaxCallDuration returns the longest time that a call in progress can still take.
func GetMaxCallDuration(settleTimeout time.Duration) time.Duration {
	return readTimeout + 2*settleTimeout + tools.MaxTimeout + responseWriteTimeout
}

// ServerConfig is what the public server and the admin server both need.
type ServerConfig struct {
	TrustedProxies []netip.Prefix
	SettleTimeout  time.Duration
	// CheckReady returns the error that /readyz reports.
	CheckReady func(context.Context) error
	Log        *slog.Logger
}

// Config holds the settings and dependencies of the public server.
type Config struct {
	ServerConfig
	// PublicURL is empty if each request's Host is to be used.
	PublicURL              string
	Network                usdc.Network
	PayTo                  common.Address
	MaxBodyBytes, MaxCalls int64
	// LowBalance is the balance below which an account is reported as low.
	LowBalance usdc.Amount
	Compliance audit.Thresholds

	GetCatalog       func() *tools.Catalog
	Pipeline         *gateway.Pipeline
	Challenger       *gateway.Challenger
	Payments         PaymentReader
	Treasury         Withdrawer
	Accounts         *accounts.Store
	Reports          *report.Store
	APIKeys          *auth.APIKeyService
	SignIns          *auth.SignInService
	Limiter          *ratelimit.Limiter
	MCPCancellations *mcpcancel.Registry
	Memory           *membudget.Budget
	Metrics          RequestRecorder
}

// Server serves the public API or the admin port.
type Server struct {
	http         *http.Server
	wrapListener func(net.Listener) net.Listener
	// waitForCommits waits for the commits that outlive their handlers.
	waitForCommits func()
}

// NewPublicServer returns the server of the public API.
func NewPublicServer(config Config) *Server {
	deliveries := &deliveryTracker{closeCharge: config.Pipeline.CloseCharge}
	server := newHTTPServer(config.ServerConfig, newPublicRouter(config, deliveries))
	server.ConnContext, server.ConnState = withConn, trackConnState
	return &Server{http: server, waitForCommits: deliveries.streamCommits.Wait, wrapListener: func(listener net.Listener) net.Listener {
		return config.Memory.NewListener(countingListener{listener}, membudget.ListenerConfig{
			MaxConns: int(config.MaxCalls) + spareConnCount, MaxHeaderBytes: maxHeaderReadBytes, GetAddress: ratelimit.GetHostAddress, RejectHeader: rejectHeader,
		})
	}}
}

// NewAdminServer returns the server of the admin port. admin serves every path but /metrics and the health checks, and may be nil.
func NewAdminServer(config ServerConfig, metrics, admin http.Handler) *Server {
	router := newRouter(config, newErrorMapper(config.Log).writeError)
	router.GET("/metrics", echo.WrapHandler(metrics))
	if admin != nil {
		router.Any("/*", echo.WrapHandler(admin))
	}
	return &Server{http: newHTTPServer(config, router), waitForCommits: func() {}, wrapListener: func(listener net.Listener) net.Listener { return listener }}
}

func newHTTPServer(config ServerConfig, router http.Handler) *http.Server {
	return &http.Server{
		Handler: router, ReadHeaderTimeout: readHeaderTimeout, ReadTimeout: readTimeout, IdleTimeout: idleTimeout,
		// This replaces the deadline of the connection's previous response. setResponseDefaults sets the effective one.
		WriteTimeout:   GetMaxCallDuration(config.SettleTimeout),
		MaxHeaderBytes: maxHeaderReadBytes,
		ErrorLog:       slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn),
	}
}

// Serve accepts connections from a TCP listener. After Shutdown or Close it returns http.ErrServerClosed.
func (s *Server) Serve(listener net.Listener) error { return s.http.Serve(s.wrapListener(listener)) }

// Shutdown accepts no new requests, and waits until the calls in progress are committed or ctx ends.
func (s *Server) Shutdown(ctx context.Context) error {
	if err := s.http.Shutdown(ctx); err != nil {
		return err
	}
	s.waitForCommits()
	return nil
}

// Close closes the listener and every connection.
func (s *Server) Close() error { return s.http.Close() }
