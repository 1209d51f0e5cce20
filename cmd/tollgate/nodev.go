//go:build nodev

package main

import (
	"fmt"

	"github.com/alecthomas/kong"
)

// The nodev build tag omits the local stack: an Ethereum node, miniredis and the Postgres downloader.
type (
	devCommand  = omittedCommand
	demoCommand = omittedCommand
)

// omittedCommand accepts any arguments, so that the error is about the build and not about an unknown flag.
type omittedCommand struct {
	Arguments []string `arg:"" optional:"" passthrough:"all" help:"Ignored: this build does not include the command."`
}

func (*omittedCommand) Run(command *kong.Context) error {
	return fmt.Errorf("the %s command is not in this binary, which was built with -tags nodev, as the container image is: use a release archive or make build", command.Selected().Name)
}
