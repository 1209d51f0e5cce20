package audit

import (
	"time"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// APIKeyID identifies an API key, as "key_…". It is not the secret, of which only a hash is stored.
type APIKeyID string

// APIKeyLimits restrict the use of a key. A nil field is no limit.
type APIKeyLimits struct {
	MaxSpend *usdc.Amount `json:"max_spend"`
	// DailyLimit resets at midnight UTC.
	DailyLimit   *usdc.Amount `json:"daily_limit"`
	AllowedTools []string     `json:"allowed_tools"`
	ExpiresAt    *time.Time   `json:"expires_at"`
}

// IsLimited reports whether any limit is set.
func (l APIKeyLimits) IsLimited() bool {
	return l.MaxSpend != nil || l.DailyLimit != nil || l.AllowedTools != nil || l.ExpiresAt != nil
}

// APIKey is the stored record of an API key.
type APIKey struct {
	ID        APIKeyID   `json:"key_id"`
	Agent     AgentID    `json:"agent_id"`
	Name      string     `json:"name"`
	CreatedAt time.Time  `json:"created_at"`
	RevokedAt *time.Time `json:"revoked_at"`
	APIKeyLimits
	// Spent and SpentToday are counted only for a key with a budget.
	Spent      *usdc.Amount `json:"spent"`
	SpentToday *usdc.Amount `json:"spent_today"`
}

// MaxActiveAPIKeys is the maximum number of active keys per agent.
const MaxActiveAPIKeys = 100
