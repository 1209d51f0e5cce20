package audit

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// PaymentID is 48 bits of time, which keeps new rows together in an index, and 80 random bits,
// which make it unguessable.
type PaymentID [16]byte

const paymentIDPrefix = "pay_"

// NewPaymentID returns a new random id.
func NewPaymentID() PaymentID {
	id := FirstPaymentIDAt(time.Now())
	rand.Read(id[6:])
	return id
}

// FirstPaymentIDAt returns the lowest id that a payment created at t can have.
func FirstPaymentIDAt(t time.Time) (id PaymentID) {
	binary.BigEndian.PutUint64(id[:], uint64(max(t.UnixMilli(), 0))<<16)
	return id
}

// ParsePaymentID parses the output of PaymentID.String.
func ParsePaymentID(text string) (PaymentID, error) {
	digits, hasPrefix := strings.CutPrefix(text, paymentIDPrefix)
	raw, err := hex.DecodeString(digits)
	if !hasPrefix || err != nil || len(raw) != len(PaymentID{}) {
		return PaymentID{}, errors.New("a payment id is pay_ and 32 hex digits")
	}
	return PaymentID(raw), nil
}

func (id PaymentID) String() string { return paymentIDPrefix + hex.EncodeToString(id[:]) }

// IsZero reports whether id is the zero value, which means no payment.
func (id PaymentID) IsZero() bool { return id == PaymentID{} }

// Compare orders ids as Postgres does, which is by creation time.
func (id PaymentID) Compare(other PaymentID) int { return bytes.Compare(id[:], other[:]) }

// MarshalText implements encoding.TextMarshaler.
func (id PaymentID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *PaymentID) UnmarshalText(text []byte) (err error) {
	*id, err = ParsePaymentID(string(text))
	return err
}

// UUIDValue stores the zero id as null.
func (id PaymentID) UUIDValue() (pgtype.UUID, error) {
	return pgtype.UUID{Bytes: id, Valid: !id.IsZero()}, nil
}

// ScanUUID reads null as the zero id.
func (id *PaymentID) ScanUUID(value pgtype.UUID) error {
	*id = value.Bytes
	return nil
}
