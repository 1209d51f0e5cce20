package app

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tollgate/tollgate/challenge"
	"github.com/tollgate/tollgate/gateway/mcpcancel"
)

// redisClients are a running gateway's connections to Redis, and what it keeps there.
type redisClients struct {
	commands *challenge.Client
	// subscriptions is separate because a subscription cannot share a pipelined connection.
	subscriptions    io.Closer
	challenges       *challenge.Store
	mcpCancellations *mcpcancel.Registry
}

func connectRedis(ctx context.Context, options *Options) (*redisClients, error) {
	commands, err := challenge.Open(ctx, options.Secrets.RedisURL)
	if err != nil {
		return nil, fmt.Errorf("TOLLGATE_REDIS_URL: %w", err)
	}
	subscriptions, err := challenge.Connect(options.Secrets.RedisURL)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("TOLLGATE_REDIS_URL: %w", err), commands.Close())
	}
	return &redisClients{
		commands: commands, subscriptions: subscriptions,
		challenges: challenge.NewStore(commands, options.Settings.ChallengeTTL), mcpCancellations: mcpcancel.NewRegistry(subscriptions),
	}, nil
}

func (r *redisClients) close() { _, _ = r.commands.Close(), r.subscriptions.Close() }
