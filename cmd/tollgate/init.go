package main

import (
	"fmt"
	"path/filepath"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/contracts/usdc"
)

type initCommand struct {
	Dir     string `default:"." help:"The output directory."`
	Network string `default:"base-sepolia" help:"base, base-sepolia, polygon or avalanche."`
}

func (c *initCommand) Run() error {
	network, err := usdc.FindNetwork(c.Network)
	if err != nil {
		return err
	}
	directory, err := filepath.Abs(c.Dir)
	if err != nil {
		return err
	}
	treasury, relayer, err := config.WriteInitialFiles(directory, network)
	if err != nil {
		return err
	}
	fmt.Printf(nextStepsTemplate, directory, treasury, relayer, network.Name)
	return nil
}

const nextStepsTemplate = `Wrote tollgate.yaml, tollgate.env and secrets/ in %[1]s.

  Treasury  %[2]s  receives payments and signs refunds
  Relayer   %[3]s  pays for gas

Next, in that directory:

  1. Back up secrets/treasury-key. Without it, the treasury's balance is lost.
  2. Put your own URLs in secrets/database-url, secrets/redis-url and secrets/rpc-url.
  3. Fund the relayer with the native currency of %[4]s.
  4. List your tools in tollgate.yaml.
  5. set -a; . ./tollgate.env; set +a
     tollgate doctor --config tollgate.yaml
     tollgate serve --config tollgate.yaml
`
