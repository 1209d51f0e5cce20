// Package challenge issues 402 challenges and looks them up, in Redis.
package challenge

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/redis/go-redis/v9"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// Challenge is the price and recipient quoted under one memo. It does not bind the request body.
type Challenge struct {
	// Subject is the name of the tool.
	Subject   string
	Amount    usdc.Amount
	Recipient common.Address
	Expiry    time.Time
}

// ErrUnknown reports a memo or nonce that was never issued or has expired.
var ErrUnknown = errors.New("unknown challenge")

// Store holds challenges and sign-in nonces until their TTL expires. At capacity it evicts the oldest.
type Store struct {
	redis               *Client
	ttl                 time.Duration
	challenges, signIns *evictionQueue
}

// NewStore returns a Store whose challenges expire after ttl.
func NewStore(client *Client, ttl time.Duration) *Store {
	return &Store{
		redis: client, ttl: ttl,
		challenges: &evictionQueue{prefix: keyPrefix, ttl: ttl, capacity: maxOpenChallenges},
		signIns:    &evictionQueue{prefix: signInPrefix, ttl: SignInTTL, capacity: maxOpenSignIns},
	}
}

// TTL returns the lifetime of a challenge.
func (s *Store) TTL() time.Duration { return s.ttl }

const keyPrefix = "tollgate:c:"

var memoPattern = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// IsWellFormed reports whether memo has the format that Issue generates.
func IsWellFormed(memo string) bool { return memoPattern.MatchString(memo) }

// Issue stores a challenge and returns its random memo.
func (s *Store) Issue(ctx context.Context, subject string, amount usdc.Amount, recipient common.Address) (string, error) {
	memo := rand.Text()
	challenge := Challenge{Subject: subject, Amount: amount, Recipient: recipient, Expiry: time.Now().Add(s.ttl)}
	if err := s.redis.Set(ctx, keyPrefix+memo, challenge.encode(), s.ttl).Err(); err != nil {
		return "", fmt.Errorf("store challenge: %w", err)
	}
	s.challenges.add(ctx, s.redis, memo)
	return memo, nil
}

// Find returns the challenge of memo, or ErrUnknown.
func (s *Store) Find(ctx context.Context, memo string) (Challenge, error) {
	if !IsWellFormed(memo) {
		return Challenge{}, ErrUnknown
	}
	stored, err := s.redis.Get(ctx, keyPrefix+memo).Bytes()
	if errors.Is(err, redis.Nil) {
		return Challenge{}, ErrUnknown
	}
	if err != nil {
		return Challenge{}, fmt.Errorf("look up challenge: %w", err)
	}
	challenge, ok := decodeChallenge(stored)
	if !ok || time.Now().After(challenge.Expiry) {
		return Challenge{}, ErrUnknown
	}
	return challenge, nil
}

// Most challenges are never paid, so the encoding is compact:
// amount, expiry in Unix milliseconds, recipient, subject.
const fixedFieldBytes = 8 + 8 + common.AddressLength

func (c Challenge) encode() []byte {
	stored := make([]byte, 0, fixedFieldBytes+len(c.Subject))
	stored = binary.BigEndian.AppendUint64(stored, uint64(c.Amount))
	stored = binary.BigEndian.AppendUint64(stored, uint64(c.Expiry.UnixMilli()))
	return append(append(stored, c.Recipient[:]...), c.Subject...)
}

func decodeChallenge(stored []byte) (Challenge, bool) {
	if len(stored) < fixedFieldBytes {
		return Challenge{}, false
	}
	return Challenge{
		Amount:    usdc.Amount(binary.BigEndian.Uint64(stored)),
		Expiry:    time.UnixMilli(int64(binary.BigEndian.Uint64(stored[8:]))),
		Recipient: common.Address(stored[16:fixedFieldBytes]),
		Subject:   string(stored[fixedFieldBytes:]),
	}, true
}

// CheckReady returns an *OutageError if no challenge could be stored now. It does no I/O.
func (s *Store) CheckReady() error { return s.redis.CheckReady() }
