package audit

import (
	"fmt"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

// PaymentFilter selects payments. A zero field matches all.
type PaymentFilter struct {
	ID PaymentID
	// Payer is a wallet, or AgentID.Payer for an agent's prepaid calls and credits.
	Payer common.Address
	Tx    common.Hash
	Tool  string
	Kind  Kind
	State State
	// From is included and Until is not.
	From, Until time.Time
	// Before continues a listing after its last payment.
	Before PaymentID
	Limit  int
}

// ParseQuery sets ID, Payer or Tx from text, which is a payment id, a wallet, an agent id, a transaction hash or empty.
func (f *PaymentFilter) ParseQuery(text string) error {
	switch text = strings.ToLower(strings.TrimSpace(text)); {
	case text == "":
	case strings.HasPrefix(text, "agt_"):
		f.Payer = AgentID(text).Payer()
	case f.ID.UnmarshalText([]byte(text)) == nil, f.Payer.UnmarshalText([]byte(text)) == nil, f.Tx.UnmarshalText([]byte(text)) == nil:
	default:
		return fmt.Errorf("%.80q is not a payment id, an agent id, a wallet or a transaction", text)
	}
	return nil
}
