package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/doctor"
	"github.com/tollgate/tollgate/contracts/usdc"
)

type doctorCommand struct {
	configFlag
	CoinPrice *usdc.Amount `placeholder:"DOLLARS" help:"The price of the native currency, such as ETH. Without it, a high price is assumed."`
	JSON      bool         `name:"json" help:"Print the results as JSON."`
}

func (c *doctorCommand) Run(ctx context.Context) error {
	options := doctor.Options{ConfigPath: c.Config, Getenv: os.Getenv}
	if c.CoinPrice != nil {
		if *c.CoinPrice == 0 {
			return errors.New("--coin-price must be above 0")
		}
		options.CoinPrice = decimal.New(int64(*c.CoinPrice), -usdc.Decimals)
	}
	results := doctor.RunChecks(ctx, options)
	countByStatus := map[doctor.Status]int{}
	for _, result := range results {
		countByStatus[result.Status]++
	}
	if c.JSON {
		if err := json.NewEncoder(os.Stdout).Encode(struct {
			OK       bool                 `json:"ok"`
			Findings []doctor.CheckResult `json:"findings"`
		}{countByStatus[doctor.Failed] == 0, results}); err != nil {
			return err
		}
	} else {
		for _, result := range results {
			printCheckResult(result)
		}
		fmt.Printf("\n%d ok, %d with a warning, %d failed, %d skipped.\n", countByStatus[doctor.OK], countByStatus[doctor.Warning], countByStatus[doctor.Failed], countByStatus[doctor.Skipped])
	}
	if countByStatus[doctor.Failed] > 0 {
		return fmt.Errorf("checks failed: %d", countByStatus[doctor.Failed])
	}
	return nil
}

func printCheckResult(result doctor.CheckResult) {
	const maxListedTools = 5
	lines := strings.Split(result.Detail, "\n")
	if len(result.Tools) > 0 {
		var names []string
		for _, name := range result.Tools[:min(len(result.Tools), maxListedTools)] {
			names = append(names, string(name))
		}
		if omittedCount := len(result.Tools) - maxListedTools; omittedCount > 0 {
			names = append(names, fmt.Sprintf("and %d more", omittedCount))
		}
		lines[0] = strings.Join(names, ", ") + ": " + lines[0]
	}
	if result.Fix != "" {
		lines = append(lines, "Fix: "+result.Fix)
	}
	heading := fmt.Sprintf("%-8s %-17s", result.Status, result.Check)
	fmt.Println(heading + strings.Join(lines, "\n"+strings.Repeat(" ", len(heading))))
}
