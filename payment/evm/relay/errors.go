package relay

import (
	"errors"

	"github.com/tollgate/tollgate/payment/settlement"
)

// These errors reach API clients unchanged, so they wrap no cause and contain no URL or address.
var (
	errChainUnreachable    = errors.New("the chain is unreachable")
	errDatabaseUnreachable = errors.New("the database is unreachable")
	errDatabaseReadOnly    = errors.New("the database is read-only")
	errDatabaseNotWritable = errors.New("the database is unreachable or rejects writes")
	errNoSettler           = errors.New("the Settler contract is not deployed yet")
	errTokenPaused         = errors.New("the token is paused")
	errPayToBlacklisted    = errors.New("the token has blacklisted the pay_to address")
	errQueueFull           = errors.New("the settlement queue is full")
	errPaymentGasTooHigh   = errors.New("the relayer key does not have the balance for this payment's gas limit")
	errSimulationTimeout   = errors.New("the payment's simulation did not complete in time")
)

func newUnavailableResult(err error) settlement.SubmitResult {
	return settlement.SubmitResult{Status: settlement.SubmitUnavailable, Err: err}
}
