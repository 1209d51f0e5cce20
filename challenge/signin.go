package challenge

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/redis/go-redis/v9"
)

// SignInTTL is long enough for a person to approve a signature in a wallet.
const SignInTTL = 5 * time.Minute

const signInPrefix = "tollgate:s:"

// SignIn is a single-use nonce for a wallet signature, bound to the hash of one request.
type SignIn struct {
	Nonce    string
	Request  common.Hash
	IssuedAt time.Time
}

// Expiry returns the time at which the nonce expires.
func (s SignIn) Expiry() time.Time { return s.IssuedAt.Add(SignInTTL) }

// IssueSignIn stores a random nonce for the given request hash.
func (s *Store) IssueSignIn(ctx context.Context, request common.Hash) (SignIn, error) {
	issued := SignIn{Nonce: rand.Text(), Request: request, IssuedAt: time.Now().UTC().Truncate(time.Second)}
	stored := binary.BigEndian.AppendUint64(request.Bytes(), uint64(issued.IssuedAt.Unix()))
	if err := s.redis.Set(ctx, signInPrefix+issued.Nonce, stored, SignInTTL).Err(); err != nil {
		return SignIn{}, fmt.Errorf("store sign-in: %w", err)
	}
	s.signIns.add(ctx, s.redis, issued.Nonce)
	return issued, nil
}

// FindSignIn returns the SignIn of nonce without consuming it, or ErrUnknown.
func (s *Store) FindSignIn(ctx context.Context, nonce string) (SignIn, error) {
	if !IsWellFormed(nonce) {
		return SignIn{}, ErrUnknown
	}
	stored, err := s.redis.Get(ctx, signInPrefix+nonce).Bytes()
	if err != nil && !errors.Is(err, redis.Nil) {
		return SignIn{}, fmt.Errorf("look up sign-in: %w", err)
	}
	if len(stored) != common.HashLength+8 {
		return SignIn{}, ErrUnknown
	}
	issuedAt := time.Unix(int64(binary.BigEndian.Uint64(stored[common.HashLength:])), 0)
	found := SignIn{Nonce: nonce, Request: common.Hash(stored), IssuedAt: issuedAt.UTC()}
	if time.Now().After(found.Expiry()) {
		return SignIn{}, ErrUnknown
	}
	return found, nil
}

// ConsumeSignIn consumes nonce atomically across replicas. Every later call returns ErrUnknown.
func (s *Store) ConsumeSignIn(ctx context.Context, nonce string) error {
	deleted, err := s.redis.Del(ctx, signInPrefix+nonce).Result()
	if err != nil {
		return fmt.Errorf("use sign-in: %w", err)
	}
	if deleted == 0 {
		return ErrUnknown
	}
	return nil
}
