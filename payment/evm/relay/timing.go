package relay

import (
	"time"

	"github.com/tollgate/tollgate/payment/evm/txmanager"
	"github.com/tollgate/tollgate/payment/internal/wait"
)

// Timing holds the relay's intervals and timeouts. The RPC budgets are not here: like a provider's quota, they are not scaled.
type Timing struct {
	Transactions txmanager.Timing

	// BatchWindow is how long a partial batch collects requests while a transaction is pending.
	// BatchWindowPerInFlight is added for each transaction in flight on the least loaded key.
	BatchWindow, BatchWindowPerInFlight time.Duration
	// DryRunInterval is the least time between the starts of two partial batches of Simulate.
	DryRunInterval time.Duration
	// DeferralInterval is how long a request waits for its payer's pending payments before it is simulated again.
	DeferralInterval time.Duration
	// CapacityPollInterval is how often a batcher checks for key capacity without a notification.
	CapacityPollInterval time.Duration
	// RetryBackoff precedes the first retry of a simulation or its database query, and then doubles.
	RetryBackoff time.Duration
	// StaleBatchTimeout is the longest wait for the journal lock after which a batch's simulation is still used.
	StaleBatchTimeout time.Duration
	// RecoveryDelay is when recovery first checks a journaled payment. Its sender usually records it within two blocks.
	RecoveryDelay time.Duration

	// MonitorInterval separates monitor passes, and DeploymentMonitorInterval does so until the Settler is deployed.
	MonitorInterval, DeploymentMonitorInterval time.Duration
	// WriteProbeInterval separates the database write probes.
	WriteProbeInterval time.Duration
	// SettlerPollInterval is how often WaitForSettler calls CheckReady.
	SettlerPollInterval time.Duration
}

// NewTiming returns the production durations multiplied by timeScale, which is 1 outside tests.
func NewTiming(timeScale float64) Timing {
	return Timing{
		Transactions:              txmanager.NewTiming(timeScale),
		BatchWindow:               wait.Scale(100*time.Millisecond, timeScale),
		BatchWindowPerInFlight:    wait.Scale(time.Second/30, timeScale),
		DryRunInterval:            wait.Scale(50*time.Millisecond, timeScale),
		DeferralInterval:          wait.Scale(500*time.Millisecond, timeScale),
		CapacityPollInterval:      wait.Scale(250*time.Millisecond, timeScale),
		RetryBackoff:              wait.Scale(200*time.Millisecond, timeScale),
		StaleBatchTimeout:         wait.Scale(2*time.Second, timeScale),
		RecoveryDelay:             wait.Scale(6*time.Second, timeScale),
		MonitorInterval:           wait.Scale(time.Second, timeScale),
		DeploymentMonitorInterval: wait.Scale(200*time.Millisecond, timeScale),
		WriteProbeInterval:        wait.Scale(time.Second, timeScale),
		SettlerPollInterval:       wait.Scale(50*time.Millisecond, timeScale),
	}
}
