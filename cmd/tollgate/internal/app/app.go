// Package app builds each service once, and runs them as one gateway.
package app

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tollgate/tollgate/tools"
)

// settlerWaitTimeout bounds the start's wait for a first deployment of the Settler, which spares the first callers a 503.
const settlerWaitTimeout = 10 * time.Second

// App is a running gateway.
type App struct {
	Options
	*Stores
	// URL is where the public API listens. AdminURL is empty if the admin port is off.
	URL, AdminURL string
	// Failed reports a listener that has stopped by itself.
	Failed <-chan error

	catalog   *atomic.Pointer[tools.Catalog]
	transport *transport
	stop      func()
}

// Start connects, migrates, checks the chain and listens. ctx bounds only the start.
func Start(ctx context.Context, options Options) (_ *App, err error) {
	firstCatalog, err := options.Settings.BuildCatalog(nil)
	if err != nil {
		return nil, err
	}
	catalog := new(atomic.Pointer[tools.Catalog])
	catalog.Store(firstCatalog)

	// stop undoes the steps so far, the last one first.
	var cleanups []func()
	stop := sync.OnceFunc(func() {
		for _, cleanup := range slices.Backward(cleanups) {
			cleanup()
		}
	})
	defer func() {
		if err != nil {
			stop()
		}
	}()

	stores, err := openStores(ctx, &options, migrateDatabase)
	if err != nil {
		return nil, err
	}
	cleanups = append(cleanups, stores.Close)
	redis, err := connectRedis(ctx, &options)
	if err != nil {
		return nil, err
	}
	var workers sync.WaitGroup
	background, stopWorkers := context.WithCancel(context.WithoutCancel(ctx))
	cleanups = append(cleanups, redis.close, workers.Wait, stopWorkers)

	services, err := stores.newServices(ctx, &options, servingDependencies{
		redis: redis.commands, challenges: redis.challenges, done: background.Done(),
		toolExists: func(name string) bool {
			_, found := catalog.Load().Find(tools.Name(name))
			return found
		},
	})
	if err != nil {
		return nil, err
	}
	if err := services.restrictions.Refresh(ctx); err != nil {
		return nil, err
	}
	logFileErrors(options.Log, firstCatalog)
	transport := newTransport(&options, stores, services, redis, catalog)
	cleanups = append(cleanups, transport.close)

	workers.Go(func() { redis.mcpCancellations.Run(background) })
	workers.Go(func() { services.run(background, &options) })
	jobRunner, err := startJobs(background, &options, stores, services.Treasury, catalog.Load)
	if err != nil {
		return nil, fmt.Errorf("start the periodic jobs: %w", err)
	}
	workers.Go(func() {
		<-background.Done()
		jobRunner.WaitUntilStopped()
	})

	deploying, cancel := context.WithTimeout(ctx, options.scaleDuration(settlerWaitTimeout))
	defer cancel()
	services.relay.WaitForSettler(deploying)
	if err := services.exact.CheckReady(); err != nil {
		options.Log.Warn("not ready for payments yet", "cause", err)
	}
	failed := make(chan error, 2)
	url, adminURL, err := transport.listen(&options, failed)
	if err != nil {
		return nil, err
	}
	return &App{Options: options, Stores: stores, URL: url, AdminURL: adminURL, Failed: failed, catalog: catalog, transport: transport, stop: stop}, nil
}

// Shutdown accepts no new calls, finishes those in progress, and then stops.
func (a *App) Shutdown(ctx context.Context) error {
	defer a.Abort()
	return a.transport.drain(ctx)
}

// Abort stops at once. Recovery, here after a restart or on another replica, finishes the calls in progress.
func (a *App) Abort() { a.stop() }
