package audit

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// Period is a range of time that includes both of its ends. A nil end is open.
type Period struct {
	From *time.Time `json:"from_date"`
	To   *time.Time `json:"to_date"`
}

var maxTime = time.Date(10000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Bounds returns the first and last whole microseconds of the period. A microsecond is the precision of Postgres's timestamps.
func (p Period) Bounds() (from, to time.Time) {
	from, to = time.Time{}, maxTime
	if p.From != nil {
		from = p.From.Add(time.Microsecond - 1).Truncate(time.Microsecond)
	}
	if p.To != nil {
		to = p.To.Truncate(time.Microsecond)
	}
	return from, to
}

// Cursor is a position in a trail. It contains no account, so it gives no access to another trail.
type Cursor struct {
	At   time.Time
	Line int64
}

// ParseCursor parses the output of Cursor.String.
func ParseCursor(text string) (*Cursor, error) {
	if raw, err := base64.RawURLEncoding.DecodeString(text); err == nil && len(raw) == 16 {
		micros, line := binary.BigEndian.Uint64(raw), binary.BigEndian.Uint64(raw[8:])
		cursor := Cursor{time.UnixMicro(int64(micros)), int64(line)}
		if micros < uint64(maxTime.UnixMicro()) && line <= math.MaxInt64 && cursor.String() == text {
			return &cursor, nil
		}
	}
	return nil, errors.New("it must be the next_cursor of an earlier page")
}

func (c Cursor) String() string {
	raw := binary.BigEndian.AppendUint64(nil, uint64(c.At.UnixMicro()))
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint64(raw, uint64(c.Line)))
}

// MarshalText implements encoding.TextMarshaler.
func (c Cursor) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// TrailEvent is the effect of a trail entry on its account.
type TrailEvent string

// The trail events, as the trigger post_to_trail writes them.
const (
	ActionDeposit     TrailEvent = "deposit"
	ActionConsumption TrailEvent = "consumption"
	ActionWithdrawal  TrailEvent = "withdrawal"
	ActionCredit      TrailEvent = "credit"
	// These are found only on a seller's trail.
	ActionEarning  TrailEvent = "earning"
	ActionReversal TrailEvent = "reversal"
)

// TrailEntry is one event on an account's trail.
type TrailEntry struct {
	At     time.Time  `json:"timestamp"`
	Number int64      `json:"-"`
	Action TrailEvent `json:"action"`
	// Operation is the tool, and nil for money that moved in or out.
	Operation    *string     `json:"operation"`
	Amount       usdc.Amount `json:"amount"`
	BalanceAfter usdc.Amount `json:"balance_after"`
	// A refund's entry has its own Transaction, and the PaymentID of the refunded payment, which is the id that the caller knows.
	PaymentID   PaymentID   `json:"payment_id"`
	Transaction common.Hash `json:"transaction,omitzero"`
}

// Totals are a period's calls and their cost, net of the credits posted in it.
type Totals struct {
	Calls int64       `json:"total_calls"`
	Spend usdc.Amount `json:"total_spend"`
}

// TrailPage is a part of a trail, newest first, with the totals of the whole period.
type TrailPage struct {
	Totals
	Entries []TrailEntry `json:"entries"`
	// Next is nil on the last page.
	Next *Cursor `json:"next_cursor"`
}
