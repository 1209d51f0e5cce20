package subprocess

import (
	"crypto/ecdsa"
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/anvil"
	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/devchain"
)

// Deployment is the dependencies of `tollgate serve`: a chain, a Postgres with fsync, a Redis and new keys.
type Deployment struct {
	Chain    devchain.Controls
	Postgres *devstack.Postgres
	Redis    *devstack.Redis
	// Secrets configure the next process that starts. A test can replace a URL with a proxy's.
	Secrets config.Secrets
}

// NewAnvilDeployment starts a deployment on anvil with Circle's token. At a block time of zero, each transaction is mined at once.
func NewAnvilDeployment(t testing.TB, blockTime time.Duration) *Deployment {
	t.Helper()
	node := gatewaytest.Must(anvil.Start(t.Context(), anvil.Options{BlockTime: blockTime}))(t)
	t.Cleanup(func() { gatewaytest.RequireNoError(t, node.Close()) })
	return NewDeployment(t, node.Controls)
}

// NewDeployment starts a deployment on a chain that is running and mining.
func NewDeployment(t testing.TB, chain devchain.Controls) *Deployment {
	t.Helper()
	postgres := gatewaytest.Must(devstack.StartPostgres(t.Context(), devstack.PostgresOptions{}))(t)
	t.Cleanup(func() { gatewaytest.RequireNoError(t, postgres.Close()) })
	redis := devstacktest.NewRedis(t)
	secrets := gatewaytest.Must(app.GenerateDevSecrets(t.Context(), chain, postgres.URL(), redis.URL()))(t)
	return &Deployment{Chain: chain, Postgres: postgres, Redis: redis, Secrets: secrets}
}

// Treasury returns the address that receives payments and sends refunds.
func (d *Deployment) Treasury() common.Address {
	return crypto.PubkeyToAddress(d.Secrets.TreasuryKey.PublicKey)
}

// Env returns the secrets as environment variables.
func (d *Deployment) Env() []string {
	var relayerKeys []string
	for _, key := range d.Secrets.RelayerKeys {
		relayerKeys = append(relayerKeys, FormatKey(key))
	}
	return []string{
		"TOLLGATE_DATABASE_URL=" + d.Secrets.DatabaseURL,
		"TOLLGATE_REDIS_URL=" + d.Secrets.RedisURL,
		"TOLLGATE_RPC_URL=" + strings.Join(d.Secrets.RPCURLs, ","),
		"TOLLGATE_RELAYER_KEYS=" + strings.Join(relayerKeys, ","),
		"TOLLGATE_TREASURY_KEY=" + FormatKey(d.Secrets.TreasuryKey),
	}
}

// FormatKey returns key in hex, without 0x.
func FormatKey(key *ecdsa.PrivateKey) string { return hex.EncodeToString(crypto.FromECDSA(key)) }
