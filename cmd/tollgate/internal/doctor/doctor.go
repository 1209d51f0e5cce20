// Package doctor checks a deployment without modifying it, and suggests a fix for each problem.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/tools"
)

// Status is the outcome of a check.
type Status string

// A check is Skipped when one that it depends on has failed.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// CheckResult is the result of one check. It contains no secret.
type CheckResult struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Fix is set on a warning or a failure.
	Fix string `json:"fix,omitempty"`
	// Tools are the tools that the result applies to.
	Tools []tools.Name `json:"tools,omitempty"`
}

func newResult(status Status, format string, args ...any) CheckResult {
	return CheckResult{Status: status, Detail: fmt.Sprintf(format, args...)}
}

func (r CheckResult) withFix(format string, args ...any) CheckResult {
	r.Fix = fmt.Sprintf(format, args...)
	return r
}

func (r CheckResult) withName(check string) CheckResult {
	r.Check = check
	return r
}

// Options identify the deployment to check.
type Options struct {
	ConfigPath string
	Getenv     func(string) string
	// CoinPrice is the native currency's price in dollars, or zero if it is unknown.
	CoinPrice decimal.Decimal
}

// checkTimeout keeps one unresponsive service from blocking the other checks.
const checkTimeout = 10 * time.Second

// checker holds the state that later checks take from earlier ones.
type checker struct {
	Options
	deployment     app.Options
	settingsLoaded bool
	database       databaseState
	chain          chainState
	// settlerDeployed is false if a relayer key must still pay for the Settler's deployment.
	settlerDeployed bool
	results         []CheckResult
}

// RunChecks runs every check whose prerequisites passed, and reports the others as Skipped.
func RunChecks(ctx context.Context, options Options) []CheckResult {
	c := &checker{Options: options}
	c.results = []CheckResult{c.loadSecrets().withName("secrets"), c.loadSettings().withName("configuration")}
	c.results = append(c.results, c.checkToolFiles()...)
	defer c.database.close()
	defer c.chain.close()

	var upstreams []CheckResult
	var upstreamChecks sync.WaitGroup
	upstreamChecks.Go(func() { upstreams = c.checkUpstreams(ctx) })

	secrets := &c.deployment.Secrets
	c.runCheck(ctx, "database", secrets.DatabaseURL != "", c.connectDatabase)
	c.runCheck(ctx, "durability", c.database.pool != nil, c.checkDurability)
	c.runCheck(ctx, "migrations", c.database.pool != nil, c.checkMigrations)
	c.runCheck(ctx, "database network", (c.database.schema != nil || c.database.isEmpty) && c.settingsLoaded, c.checkDatabaseNetwork)
	c.runCheck(ctx, "redis", secrets.RedisURL != "", c.checkRedis)
	for i, url := range secrets.RPCURLs {
		c.runCheck(ctx, fmt.Sprintf("node %d", i+1), c.settingsLoaded, func(ctx context.Context) CheckResult { return c.checkNode(ctx, url) })
	}
	hasNode, hasTreasury := c.chain.node != nil, secrets.TreasuryKey != nil
	c.runCheck(ctx, "token", hasNode, c.checkToken)
	c.runCheck(ctx, "blacklist", hasNode && hasTreasury, c.checkBlacklist)
	c.runCheck(ctx, "settler", hasNode && c.database.isUsable(), c.checkSettler)
	c.runCheck(ctx, "gas price", hasNode, c.checkGasPrice)
	for i, key := range secrets.RelayerKeys {
		c.runCheck(ctx, fmt.Sprintf("relayer %d", i+1), hasNode, func(ctx context.Context) CheckResult { return c.checkRelayerBalance(ctx, key) })
	}
	c.runCheck(ctx, "float", hasNode && hasTreasury && c.database.isUsable(), c.checkTreasuryPosition)
	upstreamChecks.Wait()
	return slices.Concat(c.results, c.checkPrices(), upstreams)
}

var skippedResult = newResult(Skipped, "depends on a check that did not pass")

func (c *checker) runCheck(ctx context.Context, name string, canRun bool, check func(context.Context) CheckResult) {
	result := skippedResult
	if canRun {
		ctx, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		result = check(ctx)
	}
	c.results = append(c.results, result.withName(name))
}

func (c *checker) loadSettings() CheckResult {
	settings, err := config.Load(c.ConfigPath, c.Getenv)
	if err != nil {
		return newResult(Failed, "%v", err).withFix("Correct the file. docs/configuration.md describes each setting.")
	}
	c.deployment.Settings, c.settingsLoaded = settings, true
	if settings.AdminListen == "" && c.deployment.Secrets.AdminToken == "" {
		return newResult(Warning, "the admin port is off, so there are no metrics to alert on").withFix("Set admin_listen to a private address, such as 127.0.0.1:8403.")
	}
	return newResult(OK, "network %s, tools: %d", settings.Network.Name, len(settings.Tools))
}

// checkToolFiles returns a result for each file in tools_dir that has errors.
func (c *checker) checkToolFiles() (results []CheckResult) {
	for _, fileError := range c.deployment.Settings.ListFileErrors() {
		results = append(results, newResult(Failed, "%s", fileError.Message).
			withFix("Correct or remove %s. The gateway starts without the affected tools.", fileError.Path).withName("tool file"))
	}
	return results
}

func (c *checker) loadSecrets() CheckResult {
	secrets, err := config.LoadSecrets(c.Getenv)
	c.deployment.Secrets = secrets
	if err != nil {
		return newResult(Failed, "%v", err).withFix("Set these variables. After tollgate init: set -a; . ./tollgate.env; set +a")
	}
	return newResult(OK, "all are set and well formed")
}
