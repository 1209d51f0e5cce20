// Package config reads the settings from a YAML file and the secrets from the environment.
package config

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/builtin"
	"github.com/tollgate/tollgate/tools/membudget"
	"github.com/tollgate/tollgate/tools/proxy"
	"github.com/tollgate/tollgate/tools/yamldoc"
)

// Settings is a validated configuration file with its defaults filled in.
type Settings struct {
	// AdminListen is empty when the admin port is disabled.
	Listen, AdminListen string
	// PublicURL has no trailing slash. When it is empty, each request's own address is used.
	PublicURL string
	Network   usdc.Network
	// PayTo is nil when payments go to the treasury key's address.
	PayTo       *common.Address
	RequireMemo bool

	ChallengeTTL, SettleTimeout, ResumeWindow, ResultTTL, ReconcileInterval time.Duration

	Confirmations uint64
	// MaxFeePerGas is in wei.
	MaxFeePerGas *big.Int
	// WalletFactories may deploy a payer's wallet under ERC-6492.
	WalletFactories []common.Address
	TrustedProxies  []netip.Prefix
	// RateLimits are calls per minute, and registrations per hour from one IP address. Zero disables a limit.
	RateLimits   struct{ PerIP, PerWallet, Registrations int }
	MaxBodyBytes int64
	// MaxCalls is the maximum number of concurrent calls on one replica.
	MaxCalls int64
	// MaxBufferedBytes bounds the request and response bytes that one replica holds at once, parsed forms included.
	MaxBufferedBytes int64
	// NativeCoinPrice is in dollars. It is nil when the network's assumed price applies.
	NativeCoinPrice *decimal.Decimal
	// MaxGasCostRatio is the largest share of a price that its gas may cost on a main network. Zero disables the check.
	MaxGasCostRatio decimal.Decimal
	// MaxUnrecoveredGas is the gas per hour that callers with no history may have at risk or waste.
	MaxUnrecoveredGas uint64
	PayoutThreshold   usdc.Amount
	MinWithdrawal     usdc.Amount
	// LowBalance is the threshold below which an account gets a low-balance warning.
	LowBalance usdc.Amount
	Compliance audit.Thresholds
	// Tools are those served at startup. They omit the tools of a file in tools_dir that has errors.
	Tools []tools.Definition
	// ToolFiles has the result of each file, for BuildCatalog. It is empty if the main file alone defines Tools.
	ToolFiles []ToolFile
}

// Defaults returns the settings of a file that sets only network. They include no tools.
func Defaults(network usdc.Network) Settings {
	settings := Settings{
		Listen:            "127.0.0.1:8402",
		Network:           network,
		ChallengeTTL:      5 * time.Minute,
		SettleTimeout:     30 * time.Second,
		ResumeWindow:      2 * time.Minute,
		ResultTTL:         time.Hour,
		ReconcileInterval: 10 * time.Minute,
		Confirmations:     network.Confirmations,
		MaxFeePerGas:      decimal.NewFromUint64(network.MaxFeeGwei).Shift(gweiDecimals).BigInt(),
		MaxBodyBytes:      1 << 20,
		MaxCalls:          16_000,
		MaxBufferedBytes:  256 << 20,
		MaxGasCostRatio:   decimal.NewFromInt(1),
		MaxUnrecoveredGas: 100_000_000,
		PayoutThreshold:   1_000_000,
		MinWithdrawal:     100_000,
		LowBalance:        100_000,
		Compliance:        audit.DefaultThresholds(),
	}
	settings.RateLimits.PerIP, settings.RateLimits.PerWallet, settings.RateLimits.Registrations = 6000, 3000, 10
	return settings
}

// Load reads a configuration file. Each line of its error is "file:line: setting: cause".
// An invalid file in tools_dir is not an error of Load: see ListFileErrors.
func Load(path string, getenv func(string) string) (Settings, error) {
	return loadDeployment(path, getenv, requireTools)
}

// LoadForOperator is Load for a command that runs no tool. It ignores invalid tools,
// so it needs none of the upstreams' credentials.
func LoadForOperator(path string, getenv func(string) string) (Settings, error) {
	return loadDeployment(path, getenv, ignoreToolErrors)
}

// toolPolicy says whether an invalid tool in the main file is an error.
type toolPolicy int

const (
	requireTools toolPolicy = iota
	ignoreToolErrors
)

func loadDeployment(path string, getenv func(string) string, policy toolPolicy) (Settings, error) {
	root, err := parseMainFile(path)
	if err != nil {
		return Settings{}, err
	}
	// The network is read first, because other defaults depend on it.
	var network usdc.Network
	networkErr := requireKeys(root, "network")
	if networkErr == nil {
		networkErr = bindScalar(&network, usdc.FindNetwork)(root.Get("network"))
	}
	settings := Defaults(network)
	if err := errors.Join(networkErr, settings.read(root, getenv, policy, "network")); err != nil {
		return Settings{}, summarizeErrors(err)
	}
	return settings, nil
}

// LoadForDev is Load for the local stack. It ignores the settings that describe a real deployment.
func LoadForDev(path string, getenv func(string) string) (Settings, error) {
	root, err := parseMainFile(path)
	if err != nil {
		return Settings{}, err
	}
	settings := Defaults(usdc.BaseSepolia)
	if err := settings.read(root, getenv, requireTools, "network", "pay_to", "public_url", "confirmations", "max_fee_gwei"); err != nil {
		return Settings{}, summarizeErrors(err)
	}
	return settings, nil
}

func (s *Settings) read(root *yamldoc.Node, getenv func(string) string, policy toolPolicy, ignored ...string) error {
	// market_data is read first, because the built-in tools are constructed with its client.
	venues, venuesErr := readMarketData(root.Get("market_data"))
	toolsErr := s.readTools(root, getenv, builtin.ListWithVenues(venues), policy)
	readers := mappingReader{
		"listen":              bindScalar(&s.Listen, parseListen),
		"admin_listen":        bindScalar(&s.AdminListen, allowEmpty(parseListen)),
		"public_url":          bindScalar(&s.PublicURL, allowEmpty(parsePublicURL)),
		"pay_to":              bindScalar(&s.PayTo, newPointerParser(usdc.ParseAddress)),
		"require_memo":        bindScalar(&s.RequireMemo, parseBool),
		"challenge_ttl":       bindScalar(&s.ChallengeTTL, newDurationParser("15s", "1h")),
		"settle_timeout":      bindScalar(&s.SettleTimeout, newDurationParser("1s", "10m")),
		"resume_window":       bindScalar(&s.ResumeWindow, newDurationParser("1s", "24h")),
		"result_ttl":          bindScalar(&s.ResultTTL, newDurationParser("1m", "720h")),
		"reconcile_interval":  bindScalar(&s.ReconcileInterval, newDurationParser("10s", "24h")),
		"confirmations":       bindScalar(&s.Confirmations, newIntegerParser[uint64](1, 64)),
		"max_fee_gwei":        bindScalar(&s.MaxFeePerGas, parseGwei),
		"wallet_factories":    bindList(&s.WalletFactories, usdc.ParseAddress),
		"trusted_proxies":     bindList(&s.TrustedProxies, parseIPPrefix),
		"max_body_bytes":      bindScalar(&s.MaxBodyBytes, newIntegerParser[int64](1<<10, 64<<20)),
		"max_calls":           bindScalar(&s.MaxCalls, newIntegerParser[int64](1, 1_000_000)),
		"max_buffered_bytes":  bindScalar(&s.MaxBufferedBytes, newIntegerParser[int64](1, 1<<40)),
		"native_coin_price":   bindScalar(&s.NativeCoinPrice, newPointerParser(parseCoinPrice)),
		"max_gas_cost_ratio":  bindScalar(&s.MaxGasCostRatio, parseRatio),
		"max_unrecovered_gas": bindScalar(&s.MaxUnrecoveredGas, newIntegerParser[uint64](1_000_000, 1_000_000_000_000)),
		"payout_threshold":    bindScalar(&s.PayoutThreshold, usdc.ParseAmount),
		"min_withdrawal":      bindScalar(&s.MinWithdrawal, usdc.ParseAmount),
		"low_balance":         bindScalar(&s.LowBalance, usdc.ParseAmount),
		"rate_limits": mappingReader{
			"per_ip":        bindScalar(&s.RateLimits.PerIP, newIntegerParser(0, math.MaxInt32)),
			"per_wallet":    bindScalar(&s.RateLimits.PerWallet, newIntegerParser(0, math.MaxInt32)),
			"registrations": bindScalar(&s.RateLimits.Registrations, newIntegerParser(0, math.MaxInt32)),
		}.read,
		"compliance": mappingReader{
			"calls_per_hour":   bindScalar(&s.Compliance.CallsPerHour, newIntegerParser[int64](1, math.MaxInt32)),
			"spike_factor":     bindScalar(&s.Compliance.SpikeFactor, newIntegerParser[int64](2, 1000)),
			"spike_minimum":    bindScalar(&s.Compliance.SpikeMinimum, usdc.ParseAmount),
			"refund_percent":   bindScalar(&s.Compliance.RefundPercent, newIntegerParser[int64](0, 100)),
			"refund_min_calls": bindScalar(&s.Compliance.RefundMinCalls, newIntegerParser[int64](1, math.MaxInt32)),
		}.read,
		"tools":            skipNode,
		"tools_dir":        skipNode,
		"tool_credentials": skipNode,
		"payment_flow":     skipNode,
	}
	readers["market_data"] = func(*yamldoc.Node) error { return venuesErr }
	for _, key := range ignored {
		readers[key] = skipNode
	}
	if err := errors.Join(readers.read(root), toolsErr); err != nil {
		return err
	}
	if policy == requireTools && len(s.Tools) == 0 && len(s.ListFileErrors()) == 0 {
		return newKeyError(root, "tools", errors.New("at least one tool is required, here or in tools_dir"))
	}
	if s.AdminListen == s.Listen && !strings.HasSuffix(s.Listen, ":0") {
		return newKeyError(root, "admin_listen", errors.New("must differ from listen"))
	}
	return s.resolveMaxBufferedBytes(root)
}

// readTools reads the settings tools, tools_dir, tool_credentials and payment_flow.
func (s *Settings) readTools(root *yamldoc.Node, getenv func(string) string, builtins []tools.Definition, policy toolPolicy) error {
	loader, err := loadToolFiles(root, getenv, builtins)
	s.Tools = selectTools(loader.files, nil).definitions
	if slices.ContainsFunc(loader.files, func(file ToolFile) bool { return !file.isMain || file.err != nil }) {
		s.ToolFiles = loader.files
	}
	if policy == ignoreToolErrors {
		return nil
	}
	return errors.Join(err, loader.joinMainErrors())
}

// resolveMaxBufferedBytes ensures that one call of the largest size fits in MaxBufferedBytes.
// It raises the default, and rejects an explicit value that is too small.
func (s *Settings) resolveMaxBufferedBytes(root *yamldoc.Node) error {
	minimum := s.MaxBodyBytes + proxy.MaxOutputBytes
	if root.Get("max_buffered_bytes") == nil {
		s.MaxBufferedBytes = membudget.DefaultCapacity(s.MaxBodyBytes)
	}
	if s.MaxBufferedBytes < minimum {
		return newKeyError(root, "max_buffered_bytes", fmt.Errorf("must be at least %d, to hold a request of max_body_bytes (%d) and a result of %d MiB",
			minimum, s.MaxBodyBytes, proxy.MaxOutputBytes>>20))
	}
	return nil
}
