// Package auth authenticates callers, by API key or by wallet sign-in.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/lru"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment"
)

// SecretPrefix starts every API key, so that secret scanners can recognize one.
const SecretPrefix = "tg_"

// Errors about API keys.
var (
	ErrLimitedKey  = errors.New("a key with limits cannot manage keys or withdraw")
	ErrTooManyKeys = fmt.Errorf("an agent can have %d keys: revoke one first, unless this key has just been revoked", audit.MaxActiveAPIKeys)
)

// KeyStore stores agents and the hashes of their API keys.
type KeyStore interface {
	RegisterAgent(ctx context.Context, id audit.AgentID, name string, key audit.APIKeyID, hash common.Hash) (audit.Agent, error)
	AddAPIKey(ctx context.Context, issuer audit.APIKeyID, key audit.APIKey, hash common.Hash) (audit.APIKey, error)
	FindActiveAPIKey(ctx context.Context, hash common.Hash) (audit.APIKey, error)
	RevokeAPIKey(ctx context.Context, agent audit.AgentID, id audit.APIKeyID) (audit.APIKey, error)
}

const maxCachedKeys = 1 << 16

// APIKeyService issues and authenticates API keys. It stores an unsalted hash of each, which suffices for random secrets.
type APIKeyService struct {
	store KeyStore
	// cacheTTL is how soon a revocation reaches every replica. A debit checks the key itself, so spending stops at once.
	cacheTTL time.Duration
	cache    *lru.Cache[common.Hash, cachedKey]
}

type cachedKey struct {
	key    *audit.APIKey
	readAt time.Time
}

// NewAPIKeyService returns a service that caches each key for cacheTTL.
func NewAPIKeyService(store KeyStore, cacheTTL time.Duration) *APIKeyService {
	return &APIKeyService{store: store, cacheTTL: cacheTTL, cache: lru.NewCache[common.Hash, cachedKey](maxCachedKeys)}
}

func newRandomID(prefix string) string { return prefix + strings.ToLower(rand.Text()) }

func newSecret() (secret string, hash common.Hash) {
	secret = newRandomID(SecretPrefix) + newRandomID("")
	return secret, hashSecret(secret)
}

// RegisterAgent adds an agent with no credit, and returns the secret of its first key, which cannot be retrieved later.
func (s *APIKeyService) RegisterAgent(ctx context.Context, name string) (_ audit.Agent, secret string, _ error) {
	secret, hash := newSecret()
	agent, err := s.store.RegisterAgent(ctx, audit.AgentID(newRandomID("agt_")), name, audit.APIKeyID(newRandomID("key_")), hash)
	return agent, secret, payment.WrapStoreError(err)
}

// Authenticate returns the key of secret, or payment.ErrInvalidAPIKey.
func (s *APIKeyService) Authenticate(ctx context.Context, secret string) (*audit.APIKey, error) {
	return s.findKey(ctx, secret, s.cacheTTL)
}

// debitCacheTTL can be long because a key's limits never change, and a debit checks that it is still active.
const debitCacheTTL = time.Minute

// AuthenticateForDebit is Authenticate with an older cache, so the key may have been revoked.
// A request must pass a debit or Authenticate before it gets any account data.
func (s *APIKeyService) AuthenticateForDebit(ctx context.Context, secret string) (*audit.APIKey, error) {
	return s.findKey(ctx, secret, debitCacheTTL)
}

func (s *APIKeyService) findKey(ctx context.Context, secret string, maxAge time.Duration) (*audit.APIKey, error) {
	if !strings.HasPrefix(secret, SecretPrefix) {
		return nil, payment.ErrInvalidAPIKey
	}
	hash := hashSecret(secret)
	if cached, ok := s.cache.Get(hash); ok && time.Since(cached.readAt) < maxAge {
		return cached.key, nil
	}
	readAt := time.Now()
	key, err := s.store.FindActiveAPIKey(ctx, hash)
	if errors.Is(err, audit.ErrNotFound) {
		s.cache.Remove(hash)
		return nil, payment.ErrInvalidAPIKey
	} else if err != nil {
		return nil, payment.NewDatabaseError(err)
	}
	s.cache.Add(hash, cachedKey{&key, readAt})
	return &key, nil
}

// AuthenticateOwner is Authenticate for what only an account's owner may do. It bypasses
// the cache, since a revoked key could otherwise issue its own replacement.
func (s *APIKeyService) AuthenticateOwner(ctx context.Context, secret string) (*audit.APIKey, error) {
	s.cache.Remove(hashSecret(secret))
	key, err := s.Authenticate(ctx, secret)
	if err == nil && key.IsLimited() {
		return nil, ErrLimitedKey
	}
	return key, err
}

// IssueKey creates another key for the owner's agent.
func (s *APIKeyService) IssueKey(ctx context.Context, owner *audit.APIKey, name string, limits audit.APIKeyLimits) (_ audit.APIKey, secret string, _ error) {
	secret, hash := newSecret()
	key, err := s.store.AddAPIKey(ctx, owner.ID, audit.APIKey{ID: audit.APIKeyID(newRandomID("key_")), Agent: owner.Agent, Name: name, APIKeyLimits: limits}, hash)
	if errors.Is(err, audit.ErrNotFound) {
		return key, "", ErrTooManyKeys
	}
	return key, secret, payment.WrapStoreError(err)
}

// RevokeKey revokes one of an agent's keys, or returns audit.ErrNotFound.
func (s *APIKeyService) RevokeKey(ctx context.Context, agent audit.AgentID, id audit.APIKeyID) (audit.APIKey, error) {
	key, err := s.store.RevokeAPIKey(ctx, agent, id)
	s.cache.Purge()
	return key, payment.WrapStoreError(err)
}

// hashSecret returns the stored form of an API key.
func hashSecret(secret string) common.Hash { return sha256.Sum256([]byte(secret)) }
