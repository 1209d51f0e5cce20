package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/client"
	"github.com/tollgate/tollgate/payment/x402"
)

type callCommand struct {
	URL  string `arg:"" help:"The endpoint."`
	Body string `arg:"" optional:"" name:"json" help:"The request's body, or - to read it from standard input."`

	MaxPrice       usdc.Amount   `default:"0.10" placeholder:"USDC" help:"The maximum price (default ${default})."`
	Method         string        `default:"POST" help:"The HTTP method."`
	Header         []string      `short:"H" sep:"none" placeholder:"'NAME: VALUE'" help:"A header to send. May be repeated."`
	IdempotencyKey string        `placeholder:"KEY" help:"Makes it safe to run the same command again. 16 characters or more."`
	Timeout        time.Duration `default:"5m" help:"The timeout of the whole call, including retries."`
	JSON           bool          `name:"json" help:"Print the status, the result and the receipt as one JSON object."`
}

func (c *callCommand) Run(ctx context.Context) error {
	key, err := config.LoadWalletKey(os.Getenv)
	if err != nil {
		return err
	}
	body := []byte(c.Body)
	if c.Body == "-" {
		if body, err = io.ReadAll(os.Stdin); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, c.Method, c.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	for _, header := range c.Header {
		name, value, found := strings.Cut(header, ":")
		if !found {
			return errors.New("a --header must be NAME: VALUE")
		}
		request.Header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	if c.IdempotencyKey != "" {
		request.Header.Set(x402.HeaderIdempotencyKey, c.IdempotencyKey)
	}
	payingClient := &http.Client{Transport: &client.Transport{Signer: client.KeySigner(key), MaxPrice: c.MaxPrice}}
	response, err := payingClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := c.printResponse(response); err != nil {
		return err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the server responded with status %s", response.Status)
	}
	return nil
}

// printResponse writes only the result to standard output, so that it can be piped. A failed or truncated stream writes nothing there.
func (c *callCommand) printResponse(response *http.Response) error {
	result, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	receipt, paid := client.ReceiptOf(response)
	refunded := response.StatusCode != http.StatusOK && client.ReportsRefund(result)
	voided := response.StatusCode != http.StatusOK && client.ReportsVoid(result)
	if c.JSON {
		report := struct {
			Status   int            `json:"status"`
			Result   any            `json:"result"`
			Receipt  client.Receipt `json:"receipt,omitzero"`
			Refunded bool           `json:"refunded,omitzero"`
			Voided   bool           `json:"voided,omitzero"`
		}{response.StatusCode, string(result), receipt, refunded, voided}
		if json.Valid(result) {
			report.Result = json.RawMessage(result)
		}
		return json.NewEncoder(os.Stdout).Encode(report)
	}
	switch {
	case voided:
		fmt.Fprintln(os.Stderr, "Not charged: the payment was voided, and is never settled")
	case paid && refunded:
		fmt.Fprintf(os.Stderr, "Not charged: payment %q of %s USDC is refunded to the wallet\n", receipt.PaymentID, receipt.Amount)
	case paid:
		fmt.Fprintf(os.Stderr, "Paid %s USDC in transaction %q, payment %q\n", receipt.Amount, receipt.Transaction, receipt.PaymentID)
	}
	if json.Valid(result) {
		result = append(bytes.TrimSpace(result), '\n')
	}
	_, err = os.Stdout.Write(result)
	return err
}
