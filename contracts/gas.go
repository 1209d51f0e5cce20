package contracts

import "github.com/ethereum/go-ethereum/params"

const (
	// MaxTransactionGas is the most that one transaction may use (EIP-7825).
	MaxTransactionGas = 16_777_216
	// BatchOverheadGas is what a transaction needs besides the Gas of its items: its base cost,
	// the Settler's entry and exit, and the reserve that the Settler requires before each call.
	BatchOverheadGas = 40_000
	// SettlerDeployGas is a gas limit at which SettlerCreationCode deploys.
	SettlerDeployGas = 1_500_000
)

const (
	// loopGas bounds the Settler's own work on an item.
	loopGas = 1_000
	// deploymentGas bounds what lies outside the cap: first accesses to the payer and the factory.
	deploymentGas = 2*params.ColdAccountAccessCostEIP2929 + 300
	// byteGas bounds a byte's cost in calldata, with a unit for copying it to memory.
	byteGas = params.TxDataNonZeroGasEIP2028 + 1
	// itemFrameSize is the most that a packed item takes besides its wallet's bytes.
	itemFrameSize = 123
	// Pools reject a transaction of over 128 KiB. At this gas per byte, a batch that fits
	// MaxTransactionGas stays under 120 KiB. It also exceeds EIP-7623's floor of 40.
	poolGasPerByte = MaxTransactionGas/(120<<10) + 1
)

// Gas is the most that the item adds to a transaction's gas limit. Items whose Gas sums, with
// BatchOverheadGas, to at most MaxTransactionGas fit in one transaction, both by gas and by size.
func (i BatchItem) Gas() uint64 {
	gasCap := i.gasCapUnits() * gasCapUnit
	size := uint64(itemFrameSize + i.walletBytes())
	// A call passes on at most 63/64 of the gas that is left (EIP-150).
	gas := gasCap + gasCap/63 + loopGas + size*byteGas
	if i.Deployment != nil {
		gas += deploymentGas
	}
	return max(gas, size*poolGasPerByte)
}

// computeDirectGas returns the gas limit at which a transaction sent to the token has gasCap for execution.
func computeDirectGas(data []byte, gasCap uint64) uint64 {
	var tokens uint64
	for _, b := range data {
		if b == 0 {
			tokens++
		} else {
			tokens += params.TxTokenPerNonZeroByte
		}
	}
	return params.TxGas + max(tokens*params.TxDataZeroGas+gasCap, tokens*params.TxCostFloorPerToken)
}
