//go:build !nodev

package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway/storefront"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/builtin"
)

const devWalletBalance usdc.Amount = 1000_000_000

type devCommand struct {
	Config string           `placeholder:"FILE" help:"A YAML configuration, whose network is ignored. Without one, the built-in tools are served."`
	Fund   []common.Address `placeholder:"ADDRESS" help:"Give this wallet 1000 test USDC too. May be repeated."`
	Listen string           `placeholder:"HOST:PORT" help:"Listen here instead of at the configured address."`
}

func (c *devCommand) loadSettings() (settings config.Settings, err error) {
	settings = config.Defaults(usdc.BaseSepolia)
	settings.Tools = builtin.ListDefault()
	if c.Config != "" {
		settings, err = config.LoadForDev(c.Config, os.Getenv)
	}
	settings.Listen = cmp.Or(c.Listen, settings.Listen)
	settings.AdminListen = cmp.Or(settings.AdminListen, "127.0.0.1:0")
	settings.Network.Explorer = ""
	settings.WalletFactories = append(settings.WalletFactories, devchain.WalletFactory)
	return settings, err
}

func (c *devCommand) Run(ctx context.Context) (err error) {
	signals := notifySIGHUP()
	settings, err := c.loadSettings()
	if err != nil {
		return err
	}
	dev, err := app.StartDev(ctx, app.Options{Settings: settings, Secrets: config.Secrets{AdminToken: rand.Text()}, Log: newTextLogger(slog.LevelInfo)})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dev.Shutdown(context.WithoutCancel(ctx))) }()

	wallet := dev.Chain.NewKeyWallet()
	if err := dev.Chain.Fund(ctx, devWalletBalance, append(c.Fund, wallet.Address)...); err != nil {
		return err
	}
	fmt.Printf(`Tollgate is running on a private test chain. Ctrl-C stops it and deletes its data.

  Gateway  %s
  Tools    %[1]s/v1/tools/list
  Chain    %s (id %d)
  USDC     %s
  Pay to   %s
  Wallet   %s, with %s test USDC
  Console  %s/sign-in#token=%s

Pay for a call from another terminal:

  export TOLLGATE_WALLET_KEY=%s
  %s

`, dev.URL, dev.Chain.URL, settings.Network.ChainID, settings.Network.Token, dev.PayTo(), wallet.Address, devWalletBalance,
		dev.AdminURL, dev.Secrets.AdminToken,
		hexutil.Encode(crypto.FromECDSA(wallet.Key)), formatExampleCall(dev.URL, settings.Tools))
	return runUntilStopped(ctx, dev.App, signals, func() bool {
		// A closed terminal sends SIGHUP too, and is recognized by the failed write.
		if _, err := fmt.Println("Reloading the tools."); err != nil {
			return false
		}
		dev.Reload(c.loadSettings)
		return true
	})
}

// formatExampleCall returns a call command, preferably for a paid tool that has an example input.
func formatExampleCall(url string, definitions []tools.Definition) string {
	selected := tools.Definition{Name: "TOOL"}
	for _, tool := range definitions {
		if selected.Price == 0 || selected.ExampleInput == nil && tool.ExampleInput != nil && tool.Price > 0 {
			selected = tool
		}
	}
	arguments := []byte("{}")
	if compact, err := json.Marshal(selected.ExampleInput); selected.ExampleInput != nil && err == nil {
		arguments = compact
	}
	return fmt.Sprintf("%s call --max-price %s %s/tools/%s/call %s", storefront.ShellWord(resolveProgramPath()), selected.Price, url, selected.Name, storefront.ShellWord(string(arguments)))
}

// resolveProgramPath returns a path of this binary that works from any directory. A name without a slash was found on PATH.
func resolveProgramPath() string {
	if path, err := filepath.Abs(os.Args[0]); err == nil && strings.Contains(os.Args[0], "/") {
		return path
	}
	return os.Args[0]
}
