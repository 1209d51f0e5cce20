package audit

import "github.com/ethereum/go-ethereum/common"

// DiscrepancyKind is the type of a Discrepancy.
type DiscrepancyKind string

// The discrepancy kinds.
const (
	// Unexplained is a transfer into or out of the deployment's wallets that the ledger lacks, and NotOnChain is the reverse.
	Unexplained DiscrepancyKind = "unexplained_transfer"
	NotOnChain  DiscrepancyKind = "not_on_chain"
	// Uncovered means that the wallets' balance is below the liabilities.
	Uncovered DiscrepancyKind = "uncovered"
	// These are found without reading the chain.
	MissingEntry   DiscrepancyKind = "missing_entry"
	IncorrectEntry DiscrepancyKind = "false_entry"
	WrongBalance   DiscrepancyKind = "wrong_balance"
	InvalidState   DiscrepancyKind = "broken_state"
)

// Discrepancy is one violation of the ledger's invariants.
type Discrepancy struct {
	Kind        DiscrepancyKind `json:"fault"`
	Cause       string          `json:"cause"`
	PaymentID   PaymentID       `json:"payment_id,omitzero"`
	Transaction common.Hash     `json:"transaction,omitzero"`
}

// IsInLedger reports whether the discrepancy is found without reading the chain.
func (d Discrepancy) IsInLedger() bool {
	return d.Kind != Unexplained && d.Kind != NotOnChain && d.Kind != Uncovered
}
