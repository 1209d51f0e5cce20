package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/memlimit"
)

type serveCommand struct {
	configFlag
}

func (c *serveCommand) Run(ctx context.Context) error {
	defer runtime.KeepAlive(make([]byte, memlimit.BallastBytes))
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	slog.SetDefault(log)
	signals := notifySIGHUP()
	options, err := c.loadOptions(log)
	if err != nil {
		return err
	}
	gateway, err := app.Start(ctx, options)
	if err != nil {
		return err
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		go memlimit.Adjust(ctx, options.Settings.MaxBufferedBytes, gateway.GetBufferedBytes)
	}
	log.Info("listening", "url", gateway.URL, "network", options.Settings.Network.Name, "pay_to", options.PayTo())
	err = runUntilStopped(ctx, gateway, signals, func() bool {
		gateway.Reload(func() (config.Settings, error) { return config.Load(c.Config, os.Getenv) })
		return true
	})
	return errors.Join(err, gateway.Shutdown(context.WithoutCancel(ctx)))
}

// notifySIGHUP returns a channel that receives SIGHUP, which would otherwise terminate the process.
func notifySIGHUP() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	return signals
}

// runUntilStopped returns when ctx is canceled, gateway fails, or onSIGHUP, which is called at each SIGHUP, returns false.
func runUntilStopped(ctx context.Context, gateway *app.App, signals <-chan os.Signal, onSIGHUP func() bool) error {
	for {
		select {
		case err := <-gateway.Failed:
			return err
		case <-signals:
			if onSIGHUP() {
				continue
			}
		case <-ctx.Done():
		}
		gateway.Log.Info("draining in-flight calls")
		return nil
	}
}
