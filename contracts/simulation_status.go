package contracts

import "fmt"

// SimulationStatus is the outcome of a simulated transfer. If several failures apply, it is the first in this list.
type SimulationStatus uint8

// The order is that of the enum in Settler.sol.
const (
	SimulationOK SimulationStatus = iota
	AlreadyUsed
	TokenPaused
	PayeeBlacklisted
	PayerBlacklisted
	NotYetValid
	Expired
	InsufficientFunds
	// BadSignature is every other failure, including a transfer that exceeded its gas cap.
	BadSignature
)

var statusDescriptions = [...]string{
	SimulationOK:      "the transfer passes",
	AlreadyUsed:       "the authorization is already used or canceled",
	TokenPaused:       "the token is paused",
	PayeeBlacklisted:  "the token has blacklisted the payee",
	PayerBlacklisted:  "the token has blacklisted the payer",
	NotYetValid:       "the authorization is not valid yet",
	Expired:           "the authorization has expired",
	InsufficientFunds: "the payer has too little USDC",
	BadSignature:      "the token does not accept the signature",
}

// String returns a description for error messages.
func (s SimulationStatus) String() string {
	if int(s) >= len(statusDescriptions) {
		return fmt.Sprintf("unknown simulation status %d", uint8(s))
	}
	return statusDescriptions[s]
}
