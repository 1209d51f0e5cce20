// This agent pays for one tool call over HTTP.
//
// Usage: TOLLGATE_WALLET_KEY=0x... go run ./docs/examples/go GATEWAY_URL
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/payment/client"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("give the gateway's URL")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(gateway string) error {
	key, err := crypto.HexToECDSA(strings.TrimPrefix(os.Getenv("TOLLGATE_WALLET_KEY"), "0x"))
	if err != nil {
		return errors.New("TOLLGATE_WALLET_KEY must be a private key in hex")
	}
	// Amounts are in micro-USDC: at most 0.01 a call, and 1.00 in all.
	budget := client.NewBudget(1_000_000)
	paying := &http.Client{Transport: &client.Transport{Signer: client.KeySigner(key), MaxPrice: 10_000, Budget: budget}}

	response, err := paying.Post(gateway+"/tools/calculate_position_size/call", "application/json",
		strings.NewReader(`{"equity": "100000", "entry_price": "185.50", "stop_price": "180.00", "direction": "long"}`))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	result, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, result)
	}
	fmt.Printf("%s\n", result)
	if receipt, paid := client.ReceiptOf(response); paid {
		fmt.Printf("Paid %s USDC in %s, with %s left\n", receipt.Amount, receipt.Transaction, budget.Left())
	}
	return nil
}
