// Package metrics serves the Prometheus metrics of one gateway. No label holds a caller's text or a tool's name,
// so neither traffic nor the catalog can add series.
package metrics

import (
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tollgate/tollgate/payment"
)

// getWayLabel returns the value of the label "way". A credential that could not be decoded has no scheme, and counts as x402.
func getWayLabel(scheme payment.SchemeName) string {
	if scheme == payment.SchemePrepaid {
		return "prepaid"
	}
	return "x402"
}

// Outcome is the result of a paid call: one of these, or the reason of a 402.
type Outcome string

// The outcomes that are not a 402.
const (
	Delivered        Outcome = "delivered"
	ToolFailed       Outcome = "tool_failed"
	InvalidArguments Outcome = "invalid_arguments"
	Pending          Outcome = "settlement_pending"
	Unavailable      Outcome = "unavailable"
	Refused          Outcome = "refused"
)

// maxScrapes is low because a scrape needs no token, and queries the database and the node.
const maxScrapes = 4

// Metrics counts a gateway's work, and serves the counts together with the state of its deployment.
type Metrics struct {
	http.Handler
	registry            *prometheus.Registry
	requests, paidCalls *prometheus.CounterVec
	requestTime         *prometheus.HistogramVec
	settlementTime      prometheus.Histogram
}

// New returns metrics with their own registry, since a process may hold several gateways.
func New(sources Sources, log *slog.Logger) *Metrics {
	registry := prometheus.NewRegistry()
	m := &Metrics{
		Handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}),
		registry: registry,
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "tollgate_requests_total", Help: "Requests to the public port.",
		}, []string{"route", "status"}),
		requestTime: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "tollgate_request_duration_seconds", Help: "Time to respond to a request to the public port.",
			Buckets: []float64{0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120},
		}, []string{"route"}),
		paidCalls: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "tollgate_paid_calls_total", Help: "Calls that came with a payment or an API key, by outcome.",
		}, []string{"way", "outcome"}),
		settlementTime: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "tollgate_settlement_duration_seconds", Help: "Time from the arrival of a call's x402 payment until it had settled.",
			Buckets: []float64{0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 20, 30, 60},
		}),
	}
	registry.MustRegister(m.requests, m.requestTime, m.paidCalls, m.settlementTime, &sourceCollector{sources.list(), log},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "tollgate_invalid_tool_files", Help: "Configuration files whose tools this replica could not load in full at its last start or reload.",
	}, func() float64 { return float64(len(sources.GetCatalog().ListFileErrors())) }))
	registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "tollgate_buffered_bytes", Help: "Request and response bytes that count against max_buffered_bytes on this replica.",
	}, func() float64 { return float64(sources.GetBufferedBytes()) }))
	// A series that first appears at 1 shows no increase.
	for _, scheme := range []payment.SchemeName{payment.SchemeExact, payment.SchemePrepaid} {
		for _, outcome := range []Outcome{Delivered, ToolFailed, InvalidArguments, Pending, Unavailable, Refused} {
			m.paidCalls.WithLabelValues(getWayLabel(scheme), string(outcome))
		}
	}
	return m
}

// RecordRequest counts a response. route is a template, never the requested path.
func (m *Metrics) RecordRequest(route string, status int, duration time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.requestTime.WithLabelValues(route).Observe(duration.Seconds())
}

// RecordPaidCall counts the outcome of a call that had a credential.
func (m *Metrics) RecordPaidCall(scheme payment.SchemeName, outcome Outcome) {
	m.paidCalls.WithLabelValues(getWayLabel(scheme), string(outcome)).Inc()
}

// RecordSettlement records how long a payment took to settle.
func (m *Metrics) RecordSettlement(duration time.Duration) {
	m.settlementTime.Observe(duration.Seconds())
}
