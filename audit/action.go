package audit

import (
	"time"

	"github.com/ethereum/go-ethereum/common"
)

// ActionKind is the type of an operator action. Its values are stored, and hashed into idempotency keys.
type ActionKind string

// The action kinds.
const (
	RetryAction    ActionKind = "retry"
	GoodwillAction ActionKind = "goodwill"
	WriteOffAction ActionKind = "write_off"
	SweepAction    ActionKind = "sweep"
	ExplainAction  ActionKind = "explain"
	CreditAction   ActionKind = "credit"
	BlockAction    ActionKind = "block"
	UnblockAction  ActionKind = "unblock"
	PauseAction    ActionKind = "pause"
	ResumeAction   ActionKind = "resume"
	AssignAction   ActionKind = "assign"
	ResyncAction   ActionKind = "resync"
)

// Action is the record of an operator action.
type Action struct {
	At      time.Time  `json:"at"`
	Kind    ActionKind `json:"action"`
	Target  string     `json:"target"`
	Reason  string     `json:"reason"`
	Summary string     `json:"summary"`
	// IdempotencyKey, if set, is equal for every repetition of the action.
	IdempotencyKey common.Hash `json:"-" db:"-"`
}

// Restriction is a blocked wallet or a paused tool.
type Restriction struct {
	// Kind is BlockAction or PauseAction.
	Kind   ActionKind `json:"kind"`
	Target string     `json:"target"`
	Reason string     `json:"reason"`
	At     time.Time  `json:"at"`
}
