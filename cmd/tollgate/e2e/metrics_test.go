package e2e_test

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/devchain"
)

func withMetrics(h *gatewaytest.Harness) { h.Options.Settings.AdminListen = "127.0.0.1:0" }

// scrapeMetrics returns the value of each tollgate_ series, keyed by its name and labels in exposition format.
func scrapeMetrics(h *gatewaytest.Harness) map[string]float64 {
	response := gatewaytest.Must(http.Get(h.AdminURL + "/metrics"))(h.T) //nolint:bodyclose // closed below
	defer response.Body.Close()
	gatewaytest.AssertEqual(h.T, "status", response.StatusCode, 200)
	samples := map[string]float64{}
	for _, line := range regexp.MustCompile(`(?m)^(tollgate_.*) (\S+)$`).FindAllStringSubmatch(string(gatewaytest.Must(io.ReadAll(response.Body))(h.T)), -1) {
		samples[line[1]] = gatewaytest.Must(strconv.ParseFloat(line[2], 64))(h.T)
	}
	return samples
}

func assertMetrics(h *gatewaytest.Harness, expected map[string]float64) map[string]float64 {
	h.T.Helper()
	samples := scrapeMetrics(h)
	for series, value := range expected {
		if actual, exported := samples["tollgate_"+series]; !exported || actual != value {
			h.T.Errorf("%s: actual %v (exported: %t), expected %v", series, actual, exported, value)
		}
	}
	return samples
}

func TestMetricsCountCallsUnderBoundedLabels(t *testing.T) {
	h := startHarness(t, withMetrics)
	wallet := h.NewWallet()
	paid := h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, helloBody)
	h.Do(paid).AssertStatus(t, 200)
	h.Do(paid).AssertStatus(t, 402)
	h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, `{"text":1}`)).AssertStatus(t, 422)
	h.WaitForStatus(h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, failingBody)).AssertStatus(t, 500).PaymentID(), audit.Refunded)
	agent := h.NewFundedAgent(wallet, gatewaytest.Price)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 200)
	h.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, helloBody)).AssertStatus(t, 402)
	h.Get("/metrics").AssertStatus(t, 404)
	h.Get("/CALLER/text").AssertStatus(t, 404)
	h.Get("/tools/CALLER/call").AssertStatus(t, 404)
	h.Do(gatewaytest.Request{Method: "CALLER", Path: gatewaytest.EchoToolPath}).AssertStatus(t, 405)
	h.WaitUntilIdle()
	h.Reconcile()

	samples := assertMetrics(h, map[string]float64{
		`paid_calls_total{outcome="delivered",way="x402"}`:             1,
		`paid_calls_total{outcome="replay",way="x402"}`:                1,
		`paid_calls_total{outcome="invalid_arguments",way="x402"}`:     1,
		`paid_calls_total{outcome="tool_failed",way="x402"}`:           1,
		`paid_calls_total{outcome="delivered",way="prepaid"}`:          1,
		`paid_calls_total{outcome="insufficient_funds",way="prepaid"}`: 1,
		`requests_total{route="/tools/:name/call",status="200"}`:       2,
		`requests_total{route="/tools/:name/call",status="404"}`:       1,
		`requests_total{route="/tools/:name/call",status="500"}`:       1,
		`requests_total{route="unmatched",status="404"}`:               2,
		`settlement_duration_seconds_count`:                            2,
		`settlement_duration_seconds_bucket{le="60"}`:                  2,
		`ready`:                      1,
		`treasury_held_micro_usdc`:   20_000,
		`treasury_owed_micro_usdc`:   0,
		`reconciliation_differences`: 0,
		`queue_size{queue="refund"}`: 0,
	})
	if at := time.Unix(int64(samples["tollgate_reconciliation_timestamp_seconds"]), 0); time.Since(at).Abs() > time.Hour {
		t.Errorf("the last reconciliation has the timestamp %s", at)
	}
	var exported strings.Builder
	for series := range samples {
		exported.WriteString("\n" + series + "{")
	}
	if leak := regexp.MustCompile(`.*(CALLER|echo|pay_|agt_).*`).FindString(exported.String()); leak != "" {
		t.Errorf("an unbounded label: %s", leak)
	}

	rules := gatewaytest.Must(os.ReadFile("../../../deploy/prometheus/alerts.yml"))(t)
	named := regexp.MustCompile(`(tollgate_\w+)(?:\{queue=~?"([\w|]+)"\})?`).FindAllStringSubmatch(string(rules), -1)
	if len(named) < 10 {
		t.Fatalf("the alert rules reference only %q, expected at least 10 metrics", named)
	}
	for _, metric := range named {
		for queue := range strings.SplitSeq(metric[2], "|") {
			series := "\n" + metric[1] + "{"
			if queue != "" {
				series += `queue="` + queue + `"}`
			}
			if !strings.Contains(exported.String(), series) {
				t.Errorf("an alert rule references %s, which is not exported", series)
			}
		}
	}
}

func TestMetricsReportBlockedAndUnsettledPayments(t *testing.T) {
	h := startHarness(t, withMetrics)
	blacklisted, slow := h.NewWallet(), h.NewWallet()
	id := failCallAfter(h, blacklisted, func() { gatewaytest.RequireNoError(t, h.Chain.SetBlacklisted(t.Context(), blacklisted.Address, true)) })
	waitUntilRefundBlocked(h, id, "the token has blacklisted the recipient")
	h.Chain.SetMiningMode(devchain.Manual)
	response := h.DoAsync(h.NewPaidRequest(slow, gatewaytest.EchoToolPath, helloBody))
	h.WaitForPendingTransactions(1)
	h.ExecWithTableLock(`UPDATE payments SET created_at = now() - CASE WHEN payer = $1 THEN interval '1 hour' ELSE interval '2 hours' END`, slow.Address[:])

	samples := assertMetrics(h, map[string]float64{
		`queue_size{queue="refund"}`: 1, `queue_size{queue="unsettled"}`: 1, `queue_size{queue="payout"}`: 0,
		`treasury_held_micro_usdc`: 10_000, `treasury_owed_micro_usdc`: 20_000, `source_up{source="owing"}`: 1,
	})
	gatewaytest.AssertEqual(t, "the refund's age in hours", int(samples[`tollgate_queue_oldest_seconds{queue="refund"}`]/3600+0.5), 2)
	gatewaytest.AssertEqual(t, "the payment's age in hours", int(samples[`tollgate_queue_oldest_seconds{queue="unsettled"}`]/3600+0.5), 1)
	h.Chain.SetMiningMode(devchain.Instant)
	response().AssertStatus(t, 200)

	h.Database.Disconnect()
	h.WaitUntilReady(false)
	samples = assertMetrics(h, map[string]float64{`source_up{source="owing"}`: 0, `source_up{source="treasury"}`: 0, `source_up{source="replica"}`: 1, `ready`: 0})
	if _, exported := samples[`tollgate_queue_size{queue="refund"}`]; exported {
		t.Error("a queue's size is exported while the database is unreachable")
	}
	h.Database.Reconnect()
	gatewaytest.RequireNoError(t, h.Chain.SetBlacklisted(t.Context(), blacklisted.Address, false))
	h.WaitForStatus(id, audit.Refunded)
}
