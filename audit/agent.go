package audit

import (
	"encoding/hex"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

// AgentID identifies a registered agent, as "agt_…".
type AgentID string

const agentPrefix = "agent:"

// Account returns the account of the agent's prepaid balance.
func (id AgentID) Account() Account { return Account(agentPrefix + id) }

// Payer returns the payer address of the agent's prepaid calls, which scopes their idempotency keys. It has no private key.
func (id AgentID) Payer() common.Address {
	return common.BytesToAddress(crypto.Keccak256([]byte(id.Account())))
}

// Agent returns the agent that owns the account, or "" if it is not an agent's.
func (a Account) Agent() AgentID {
	id, isAgent := strings.CutPrefix(string(a), agentPrefix)
	if !isAgent {
		return ""
	}
	return AgentID(id)
}

// HoldingAgent returns the agent that holds wallet's deposits whose own agent is unknown after a restore.
// It has no API key, so only wallet can withdraw them, by signing in.
func HoldingAgent(wallet common.Address) AgentID {
	return AgentID("agt_" + hex.EncodeToString(crypto.Keccak256([]byte("tollgate held deposits"), wallet[:])[:13]))
}

// Agent is a caller with a prepaid account.
type Agent struct {
	ID        AgentID   `json:"agent_id"`
	Name      string    `json:"agent_name"`
	CreatedAt time.Time `json:"created_at"`
}
