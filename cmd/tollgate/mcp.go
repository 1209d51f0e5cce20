package main

import (
	"context"
	"log/slog"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway/mcpproxy"
	"github.com/tollgate/tollgate/payment/client"
)

type mcpCommand struct {
	URL string `arg:"" help:"The gateway."`

	Budget   usdc.Amount `required:"" placeholder:"USDC" help:"The maximum total to pay during this process. With TOLLGATE_RPC_URL, refunds that its node confirms do not count."`
	MaxPrice usdc.Amount `default:"0.10" placeholder:"USDC" help:"The maximum price of one call (default ${default})."`
}

func (c *mcpCommand) Run(ctx context.Context) error {
	key, err := config.LoadWalletKey(os.Getenv)
	if err != nil {
		return err
	}
	var rpcURLs []string
	if os.Getenv("TOLLGATE_RPC_URL") != "" || os.Getenv("TOLLGATE_RPC_URL_FILE") != "" {
		rpcURLs, err = config.LoadRPCURLs(os.Getenv)
	}
	if err != nil {
		return err
	}
	signer, log := client.KeySigner(key), newTextLogger(slog.LevelInfo)
	server, err := mcpproxy.New(mcpproxy.Config{URL: c.URL, Signer: signer, Budget: c.Budget, MaxPrice: c.MaxPrice, RPCURLs: rpcURLs, Log: log})
	if err != nil {
		return err
	}
	log.Info("serving MCP on standard input and output", "wallet", signer.Address(), "budget", c.Budget, "max_price", c.MaxPrice)
	if err := server.Run(ctx, &mcp.StdioTransport{}); ctx.Err() == nil {
		return err
	}
	return nil
}
