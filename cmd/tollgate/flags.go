package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
)

// configFlag is embedded in every command that operates on a deployment.
type configFlag struct {
	Config string `required:"" placeholder:"FILE" help:"The YAML configuration. Secrets come from the environment."`
}

// loadOptions loads the settings, with their tools, and every deployment secret.
func (f configFlag) loadOptions(log *slog.Logger) (app.Options, error) {
	settings, settingsErr := config.Load(f.Config, os.Getenv)
	secrets, secretsErr := config.LoadSecrets(os.Getenv)
	return app.Options{Settings: settings, Secrets: secrets, Log: log}, errors.Join(settingsErr, secretsErr)
}

// openDatabaseAndChain connects to the database and the node. It requires every deployment secret.
func (f configFlag) openDatabaseAndChain(ctx context.Context) (*app.Stores, *app.Options, error) {
	settings, settingsErr := config.LoadForOperator(f.Config, os.Getenv)
	secrets, secretsErr := config.LoadSecrets(os.Getenv)
	if err := errors.Join(settingsErr, secretsErr); err != nil {
		return nil, nil, err
	}
	options := app.Options{Settings: settings, Secrets: secrets, Log: newTextLogger(slog.LevelWarn)}
	stores, err := app.OpenDatabaseAndChain(ctx, &options)
	return stores, &options, err
}

// openDatabase connects to the database. It requires only TOLLGATE_DATABASE_URL.
func (f configFlag) openDatabase(ctx context.Context) (*app.Database, config.Settings, error) {
	settings, settingsErr := config.LoadForOperator(f.Config, os.Getenv)
	url, urlErr := config.LoadDatabaseURL(os.Getenv)
	if err := errors.Join(settingsErr, urlErr); err != nil {
		return nil, settings, err
	}
	database, err := app.OpenDatabase(ctx, url, settings.Network)
	return database, settings, err
}

type periodFlags struct {
	From string `placeholder:"DATE" help:"The first date or timestamp, in ISO 8601. UTC unless it has an offset."`
	To   string `placeholder:"DATE" help:"The last date or timestamp, inclusive."`
}

func (f periodFlags) parsePeriod() (period audit.Period, err error) {
	parseFlag := func(flag, text string, parse func(string) (*time.Time, error)) *time.Time {
		if text == "" {
			return nil
		}
		at, parseErr := parse(text)
		if parseErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", flag, parseErr))
		}
		return at
	}
	period = audit.Period{From: parseFlag("--from", f.From, audit.ParseFrom), To: parseFlag("--to", f.To, audit.ParseTo)}
	if period.From != nil && period.To != nil && period.From.After(*period.To) {
		err = errors.New("--from is after --to")
	}
	return period, err
}
