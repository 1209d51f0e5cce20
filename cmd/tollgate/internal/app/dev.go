//go:build !nodev

package app

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/params"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/contracts/devchain"
)

// Dev is an App that runs on its own local chain, Postgres and Redis.
type Dev struct {
	*App
	Chain *devchain.Chain

	closers []func() error
}

// StartDev starts the local stack and a gateway on it. It replaces options.Secrets, except for AdminToken.
func StartDev(ctx context.Context, options Options) (_ *Dev, err error) {
	d := &Dev{}
	defer func() {
		if err != nil {
			err = errors.Join(err, d.closeStack())
		}
	}()
	postgres, err := devstack.StartPostgres(ctx, devstack.PostgresOptions{})
	if err != nil {
		return nil, err
	}
	d.closers = append(d.closers, postgres.Close)
	redis, err := devstack.StartRedis(ctx, devstack.RedisOptions{})
	if err != nil {
		return nil, err
	}
	d.closers = append(d.closers, redis.Close)
	if d.Chain, err = devchain.Start(devchain.Options{}); err != nil {
		return nil, err
	}
	d.closers = append(d.closers, d.Chain.Close)
	d.Chain.SetMiningMode(devchain.Paced)

	adminToken := options.Secrets.AdminToken
	if options.Secrets, err = GenerateDevSecrets(ctx, d.Chain.Controls, postgres.URL(), redis.URL()); err != nil {
		return nil, err
	}
	options.Secrets.AdminToken = adminToken
	d.App, err = Start(ctx, options)
	return d, err
}

// GenerateDevSecrets generates keys for a local chain and funds the relayer. The keys must be
// new each time, because their signatures are valid on the public test network too.
func GenerateDevSecrets(ctx context.Context, chain devchain.Controls, databaseURL, redisURL string) (config.Secrets, error) {
	relayer, treasury := chain.NewKeyWallet(), chain.NewKeyWallet()
	gas := new(big.Int).Mul(big.NewInt(1000), big.NewInt(params.Ether))
	return config.Secrets{
		DatabaseURL: databaseURL, RedisURL: redisURL, RPCURLs: []string{chain.URL},
		RelayerKeys: []*ecdsa.PrivateKey{relayer.Key}, TreasuryKey: treasury.Key,
	}, chain.FundGas(ctx, gas, relayer.Address)
}

// Shutdown stops the gateway and removes the stack with all its data.
func (d *Dev) Shutdown(ctx context.Context) error {
	return errors.Join(d.App.Shutdown(ctx), d.closeStack())
}

func (d *Dev) closeStack() (err error) {
	for _, closeOne := range d.closers {
		err = errors.Join(err, closeOne())
	}
	return err
}
