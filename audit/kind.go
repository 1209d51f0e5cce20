package audit

import "slices"

// Kind is the purpose of a payment.
type Kind string

// The kinds of payment.
const (
	KindCall    Kind = "call"
	KindDeposit Kind = "deposit"
	// KindPrepaid is a call that is paid from an agent's account.
	KindPrepaid Kind = "prepaid"

	KindRefund     Kind = "refund"
	KindWithdrawal Kind = "withdrawal"
	KindPayout     Kind = "payout"
	// KindGoodwill refunds a delivered call at the operator's cost.
	KindGoodwill Kind = "goodwill"
	// KindSweep sends profit to a cold wallet.
	KindSweep Kind = "sweep"

	// KindCredit adds to an agent's balance at the operator's cost.
	KindCredit Kind = "credit"

	// These are transfers that Tollgate did not make: between the deployment's wallets, into one, and out of one.
	KindOwnTransfer Kind = "own_transfer"
	KindInflow      Kind = "inflow"
	KindOutflow     Kind = "outflow"
)

// kindProperties has a row for every Kind. The methods of the same names document its fields.
var kindProperties = map[Kind]struct{ isOffChain, isInbound, isOutbound, isSequenced bool }{
	KindCall:        {isInbound: true},
	KindDeposit:     {isInbound: true},
	KindPrepaid:     {isOffChain: true},
	KindRefund:      {isOutbound: true},
	KindWithdrawal:  {isOutbound: true, isSequenced: true},
	KindPayout:      {isOutbound: true, isSequenced: true},
	KindGoodwill:    {isOutbound: true},
	KindSweep:       {isOutbound: true},
	KindCredit:      {isOffChain: true},
	KindOwnTransfer: {},
	KindInflow:      {},
	KindOutflow:     {},
}

// IsOffChain reports whether a payment of this kind exists in the ledger only.
func (k Kind) IsOffChain() bool { return kindProperties[k].isOffChain }

// IsInbound reports whether a customer signs a payment of this kind, and the gateway settles it.
func (k Kind) IsInbound() bool { return kindProperties[k].isInbound }

// IsOutbound reports whether the treasury signs and sends a payment of this kind.
func (k Kind) IsOutbound() bool { return kindProperties[k].isOutbound }

// IsSequenced reports whether the nonce of a transfer of this kind is derived from its account, payee and sequence number.
func (k Kind) IsSequenced() bool { return kindProperties[k].isSequenced }

// ListKinds returns the sorted names of the kinds that satisfy predicate, such as Kind.IsOutbound, for use in SQL.
func ListKinds(predicate func(Kind) bool) []string {
	var names []string
	for kind := range kindProperties {
		if predicate(kind) {
			names = append(names, string(kind))
		}
	}
	slices.Sort(names)
	return names
}
