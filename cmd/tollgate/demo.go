//go:build !nodev

package main

import (
	"context"
	"log/slog"
	"os"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/demo"
)

type demoCommand struct{}

func (*demoCommand) Run(ctx context.Context) error {
	return demo.Run(ctx, os.Stdout, newTextLogger(slog.LevelError))
}
