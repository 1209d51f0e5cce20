package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/evm/relay"
	"github.com/tollgate/tollgate/payment/lossbudget"
	"github.com/tollgate/tollgate/payment/treasury"
	"github.com/tollgate/tollgate/tools"
)

// USDC is in whole atomic units, which a sample holds exactly up to nine billion dollars.
var (
	ready = newGauge("tollgate_ready", "Whether this replica can take a payment, as /readyz says.")

	headBlock  = newGauge("tollgate_chain_head_block", "The newest block that this replica has seen.")
	headAge    = newGauge("tollgate_chain_head_age_seconds", "Time since this replica saw a new block.")
	gasPrice   = newGauge("tollgate_gas_price_wei", "The base fee and the tip, as last seen.")
	relayQueue = newGauge("tollgate_relay_queue_size", "Payments waiting for a batch on this replica.")
	relayerGas = newGauge("tollgate_relayer_balance_wei", "A relayer key's balance, as last read.", "relayer")
	inFlight   = newGauge("tollgate_relayer_transactions_in_flight", "A relayer key's transactions that are not mined yet.", "relayer")

	lossLimit      = newGauge("tollgate_loss_budget_limit_gas", "The deployment's loss budget, max_unrecovered_gas.")
	lossUsed       = newGauge("tollgate_loss_budget_used_gas", "Gas that is lost or in flight in that budget and in its fallback, on all replicas.", "state")
	lossQueue      = newGauge("tollgate_loss_budget_queue_size", "Calls waiting for a loss budget on this replica.")
	lossRejections = prometheus.NewDesc("tollgate_loss_budget_refusals_total", "Calls that a loss budget rejected on this replica.", []string{"scope"}, nil)

	queueSize   = newGauge("tollgate_queue_size", "Transfers that are not included yet, in the whole deployment.", "queue")
	queueOldest = newGauge("tollgate_queue_oldest_seconds", "The age of the oldest of them, or 0.", "queue")

	treasuryHeld = newGauge("tollgate_treasury_held_micro_usdc", "The treasury's USDC at a confirmed block.")
	treasuryOwed = newGauge("tollgate_treasury_owed_micro_usdc", "Balances, earnings, refunds and payments in transit that the treasury must cover.")

	reconciledAt = newGauge("tollgate_reconciliation_timestamp_seconds", "When the last reconciliation finished, or 0 before the first.")
	differences  = newGauge("tollgate_reconciliation_differences", "The differences that it found.")
)

// maxListedPayments bounds one read of a queue.
const maxListedPayments = 10_000

// Sources are what the gauges read at each scrape.
type Sources struct {
	CheckReady       func(context.Context) error
	GetCatalog       func() *tools.Catalog
	GetBufferedBytes func() int64
	Relay            interface{ GetStats() relay.Stats }
	Losses           interface{ GetStats() lossbudget.Stats }
	Treasury         interface {
		GetPosition(ctx context.Context) (treasury.Position, error)
	}
	Payments interface {
		ListPayments(ctx context.Context, filter audit.PaymentFilter) ([]audit.Payment, error)
	}
	Transfers interface {
		ListPendingOutbound(ctx context.Context, limit int) ([]audit.Payment, error)
	}
	Reconciler interface {
		GetLastReport(ctx context.Context) (audit.StoredReport, error)
	}
}

// list returns each source under the value of its label "source".
func (s *Sources) list() []source {
	return []source{
		{"replica", s.readReplica}, {"owing", s.readOutboundQueues}, {"unsettled", s.readUnsettledQueue},
		{"treasury", s.readTreasury}, {"reconciliation", s.readReconciliation},
	}
}

func (s *Sources) readReplica(ctx context.Context) ([]prometheus.Metric, error) {
	stats := s.Relay.GetStats()
	price, _ := stats.GasPrice.Float64()
	gauges := []prometheus.Metric{
		ready.newBoolSample(s.CheckReady(ctx) == nil), headBlock.newSample(float64(stats.Head)), headAge.newSample(time.Since(stats.HeadSeenAt).Seconds()),
		gasPrice.newSample(price), relayQueue.newSample(float64(stats.Queued)),
	}
	for _, key := range stats.Keys {
		wei, _ := key.Wei.Float64()
		gauges = append(gauges, relayerGas.newSample(wei, key.Address.Hex()), inFlight.newSample(float64(key.InFlight), key.Address.Hex()))
	}
	return append(gauges, getLossMetrics(s.Losses.GetStats())...), nil
}

func getLossMetrics(stats lossbudget.Stats) []prometheus.Metric {
	metrics := []prometheus.Metric{
		lossLimit.newSample(float64(stats.Limit)), lossQueue.newSample(float64(stats.QueuedCount)),
		lossUsed.newSample(float64(stats.Lost), "lost"), lossUsed.newSample(float64(stats.InFlight), "in_flight"),
		lossUsed.newSample(float64(stats.Fallback.Lost), "fallback_lost"), lossUsed.newSample(float64(stats.Fallback.InFlight), "fallback_in_flight"),
	}
	for scope := range lossbudget.ScopeCount {
		metrics = append(metrics, prometheus.MustNewConstMetric(lossRejections, prometheus.CounterValue, float64(stats.RejectedCounts[scope]), scope.String()))
	}
	return metrics
}

type queueStats struct {
	size   int
	oldest time.Duration
}

func (q queueStats) withPayment(p *audit.Payment) queueStats {
	return queueStats{q.size + 1, max(q.oldest, time.Since(p.CreatedAt))}
}

func (q queueStats) toMetrics(name string) []prometheus.Metric {
	return []prometheus.Metric{queueSize.newSample(float64(q.size), name), queueOldest.newSample(q.oldest.Seconds(), name)}
}

func (s *Sources) readOutboundQueues(ctx context.Context) (gauges []prometheus.Metric, err error) {
	payments, err := s.Transfers.ListPendingOutbound(ctx, maxListedPayments)
	queues := map[audit.Kind]queueStats{audit.KindRefund: {}, audit.KindWithdrawal: {}, audit.KindPayout: {}, audit.KindSweep: {}}
	for _, p := range payments {
		if p.State == audit.RefundPending || p.Kind == audit.KindGoodwill {
			p.Kind = audit.KindRefund
		}
		queues[p.Kind] = queues[p.Kind].withPayment(&p)
	}
	for kind, q := range queues {
		gauges = append(gauges, q.toMetrics(string(kind))...)
	}
	return gauges, err
}

// readUnsettledQueue reads every page, since the oldest payment comes last.
func (s *Sources) readUnsettledQueue(ctx context.Context) ([]prometheus.Metric, error) {
	var incoming queueStats
	for filter := (audit.PaymentFilter{State: audit.Authorized, Limit: maxListedPayments}); ; {
		payments, err := s.Payments.ListPayments(ctx, filter)
		for _, p := range payments {
			filter.Before = p.ID
			if !p.Kind.IsOutbound() {
				incoming = incoming.withPayment(&p)
			}
		}
		if len(payments) < maxListedPayments {
			return incoming.toMetrics("unsettled"), err
		}
	}
}

func (s *Sources) readTreasury(ctx context.Context) ([]prometheus.Metric, error) {
	position, err := s.Treasury.GetPosition(ctx)
	return []prometheus.Metric{treasuryHeld.newSample(float64(position.Balance)), treasuryOwed.newSample(float64(position.Liabilities))}, err
}

func (s *Sources) readReconciliation(ctx context.Context) ([]prometheus.Metric, error) {
	report, err := s.Reconciler.GetLastReport(ctx)
	if errors.Is(err, audit.ErrNotFound) {
		return []prometheus.Metric{reconciledAt.newSample(0), differences.newSample(0)}, nil
	}
	return []prometheus.Metric{reconciledAt.newSample(float64(report.At.Unix())), differences.newSample(float64(report.Count))}, err
}
