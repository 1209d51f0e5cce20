package operator

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// maxTextLength is in characters, and applies to each text field of an ActionRequest.
const maxTextLength = 500

// ActionRequest is an operator's action, from the console, the admin API or the command line.
type ActionRequest struct {
	Kind audit.ActionKind `json:"action"`
	// Target is a payment's id (retry, goodwill, write_off, assign), a wallet (sweep, block, unblock),
	// a transaction (explain), an agent's id (credit) or a tool's name (pause, resume).
	Target string `json:"target"`
	// Amount is for credit, and for sweep, where zero is the whole surplus.
	Amount usdc.Amount `json:"amount,omitzero"`
	// Agent is for assign.
	Agent audit.AgentID `json:"agent_id,omitzero"`
	// Reason is required. A credit or sweep with the same target and reason as an earlier one is a repetition of it.
	Reason string `json:"reason"`
	DryRun bool   `json:"dry_run,omitempty"`
}

// ActionResult describes the effect of an ActionRequest.
type ActionResult struct {
	Summary string `json:"summary"`
	// Applied is false for a dry run, and for an action that changed nothing.
	Applied bool `json:"applied"`
	// PaymentID is the payment that the action created or changed, if any.
	PaymentID audit.PaymentID `json:"payment_id,omitzero"`
}

// InvalidActionError reports an ActionRequest that cannot be executed.
type InvalidActionError struct{ Detail string }

func (e *InvalidActionError) Error() string { return e.Detail }

func invalidActionf(format string, args ...any) error {
	return &InvalidActionError{fmt.Sprintf(format, args...)}
}

func (r ActionRequest) validate() error {
	if err := cmp.Or(validateText("target", r.Target), validateText("reason", r.Reason)); err != nil {
		return err
	}
	switch {
	case r.Amount != 0 && r.Kind != audit.CreditAction && r.Kind != audit.SweepAction:
		return invalidActionf("%.40s takes no amount", r.Kind)
	case r.Kind == audit.AssignAction:
		return validateText("agent_id", string(r.Agent))
	case r.Agent != "":
		return invalidActionf("%.40s takes no agent_id", r.Kind)
	}
	return nil
}

// validateText ignores the white space around text.
func validateText(field, text string) error {
	text = strings.TrimSpace(text)
	if length := utf8.RuneCountInString(text); length == 0 || length > maxTextLength {
		return invalidActionf("%s must have 1 to %d characters, got %d", field, maxTextLength, length)
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return invalidActionf("%s must be a single line of UTF-8 with no control characters", field)
	}
	return nil
}
