package relay

import (
	"github.com/ethereum/go-ethereum/common/lru"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/payment/settlement"
)

// maxPlainTransferGas exceeds what the token uses for a transfer that runs no wallet code.
const maxPlainTransferGas = 100_000

// gasCapCache holds the gas caps of recently simulated payments that run wallet code. The loss budget values their
// failures with it.
type gasCapCache struct {
	*lru.Cache[audit.PaymentID, uint64]
}

func newGasCapCache() *gasCapCache {
	return &gasCapCache{lru.NewCache[audit.PaymentID, uint64](maxQueueLength)}
}

// record stores the gas cap of a payment that passed its simulation, unless it is a plain transfer.
func (c *gasCapCache) record(request *settlement.Request, result contracts.SimulationResult) {
	if GasLimitFor(request.Transfer) > eoaGasLimit || result.GasUsed > maxPlainTransferGas {
		c.Add(request.ID, result.GasCap())
	}
}
