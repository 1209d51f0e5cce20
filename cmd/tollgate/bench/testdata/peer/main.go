// Peer is the official x402 Go SDK in its fastest configuration: its Echo middleware with a facilitator in the same process.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/labstack/echo/v4"
	x402 "github.com/x402-foundation/x402/go/v2"
	x402http "github.com/x402-foundation/x402/go/v2/http"
	x402echo "github.com/x402-foundation/x402/go/v2/http/echo"
	facilitator "github.com/x402-foundation/x402/go/v2/mechanisms/evm/exact/facilitator"
	server "github.com/x402-foundation/x402/go/v2/mechanisms/evm/exact/server"
)

const (
	network = "eip155:84532"
	path    = "/tools/calculate_position_size/call"
)

type settler interface {
	Verify(ctx context.Context, payload, requirements []byte) (*x402.VerifyResponse, error)
	Settle(ctx context.Context, payload, requirements []byte) (*x402.SettleResponse, error)
}

// inProcess avoids the HTTP request to a facilitator.
type inProcess struct {
	settler
	supported x402.SupportedResponse
}

func (f inProcess) GetSupported(context.Context) (x402.SupportedResponse, error) {
	return f.supported, nil
}

func main() {
	signer, err := newSigner(os.Getenv("RPC_URL"), os.Getenv("RELAYER_KEYS"))
	if err != nil {
		log.Fatal(err)
	}
	local := x402.Newx402Facilitator().Register([]x402.Network{network}, facilitator.NewExactEvmScheme(signer, nil))
	routes := x402http.RoutesConfig{"POST " + path: {
		Accepts: x402http.PaymentOptions{{Scheme: "exact", Network: network, PayTo: os.Getenv("PAY_TO"), Price: "$0.003"}},
	}}
	router := echo.New()
	router.Use(x402echo.PaymentMiddlewareFromConfig(routes, x402echo.WithFacilitatorClient(inProcess{local, local.GetSupported()}),
		x402echo.WithScheme(network, server.NewExactEvmScheme()), x402echo.WithSyncFacilitatorOnStart(true)))
	// The peer's tool does no work, which can only favour the SDK.
	router.POST(path, func(c echo.Context) error { return c.JSONBlob(http.StatusOK, []byte(`{}`)) })

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("listening on http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener, router))
}
