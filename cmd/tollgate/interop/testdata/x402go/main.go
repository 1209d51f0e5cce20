// X402go calls a URL with the official x402 Go client, given no options, and prints the responses as JSON.
// It is a module of its own to keep that client's dependencies out of Tollgate's.
//
// Usage: WALLET_KEY=0x... x402go URL BODY [interactive]
//
// It makes one call, unless it is interactive. Then it takes the commands that application.js takes.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"os"
	"strings"

	x402 "github.com/x402-foundation/x402/go/v2"
	x402http "github.com/x402-foundation/x402/go/v2/http"
	exact "github.com/x402-foundation/x402/go/v2/mechanisms/evm/exact/client"
	signers "github.com/x402-foundation/x402/go/v2/signers/evm"
)

func main() {
	signer := must(signers.NewClientSignerFromPrivateKey(os.Getenv("WALLET_KEY")))
	payer := x402http.Newx402HTTPClient(x402.Newx402Client().Register("eip155:*", exact.NewExactEvmScheme(signer, nil)))
	paying := x402http.WrapHTTPClientWithPayment(&http.Client{}, payer)

	runAttempt := func(ctx context.Context) {
		request := must(http.NewRequestWithContext(ctx, http.MethodPost, os.Args[1], strings.NewReader(os.Args[2])))
		request.Header.Set("Content-Type", "application/json")
		response, err := paying.Do(request)
		if ctx.Err() != nil {
			return
		}
		defer must(response, err).Body.Close()
		// receipt is nil if the response has none.
		receipt, _ := payer.GetPaymentSettleResponse(map[string]string{"PAYMENT-RESPONSE": response.Header.Get("Payment-Response")})
		os.Stdout.Write(append(must(json.Marshal(struct {
			Status  int
			Body    string
			Receipt *x402.SettleResponse
		}{response.StatusCode, string(must(io.ReadAll(response.Body))), receipt})), '\n'))
	}
	if len(os.Args) < 4 {
		runAttempt(context.Background())
		return
	}
	abort := func() {}
	for commands := bufio.NewScanner(os.Stdin); commands.Scan(); {
		abort()
		if commands.Text() == "call" {
			ctx, cancel := context.WithCancel(context.Background())
			abort = cancel
			go runAttempt(ctx)
		}
	}
	abort()
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
