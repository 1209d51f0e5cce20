package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/payment/client"
)

// script is a client that prints each of its requests.
type script struct {
	out        io.Writer
	dev        *app.Dev
	wallet     *client.Transport
	stepNumber int
}

type bufferedResponse struct {
	*http.Response
	body []byte
}

func (s *script) printHeading(text string) {
	s.stepNumber++
	fmt.Fprintf(s.out, "\n%d. %s\n", s.stepNumber, text)
}

func (s *script) printLine(format string, args ...any) {
	fmt.Fprintf(s.out, "   "+format+"\n", args...)
}

func (s *script) sendRequest(ctx context.Context, method, path, body string, header http.Header, expectedStatus int) (bufferedResponse, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.dev.URL+path, strings.NewReader(body))
	if err != nil {
		return bufferedResponse{}, err
	}
	if header != nil {
		request.Header = header
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return bufferedResponse{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != expectedStatus {
		err = fmt.Errorf("%s %s returned %s, expected %d: %s", method, path, response.Status, expectedStatus, text)
	}
	return bufferedResponse{response, bytes.TrimSpace(text)}, err
}

// signPayment requests a challenge for path, and returns header with the signed payment added.
func (s *script) signPayment(ctx context.Context, path, body string, header http.Header) (http.Header, error) {
	challenge, err := s.sendRequest(ctx, http.MethodPost, path, body, header, http.StatusPaymentRequired)
	if err != nil {
		return nil, err
	}
	paid, err := s.wallet.Pay(challenge.Response)
	if err != nil {
		return nil, err
	}
	s.printLine("POST %s", path)
	s.printLine("  %s: %s USDC to %s, memo %s", challenge.Status, paid.Amount, paid.Authorization.To, paid.Memo)
	s.printLine("The agent signs a transfer that is bound to this memo.")
	withPayment := http.Header{paid.Header: {paid.Value}}
	maps.Copy(withPayment, header)
	return withPayment, nil
}

// callAndPrint sends a POST request, and prints the response and the wallet's balance.
func (s *script) callAndPrint(ctx context.Context, path, body string, header http.Header, expectedStatus int) (bufferedResponse, error) {
	response, err := s.sendRequest(ctx, http.MethodPost, path, body, header, expectedStatus)
	if err != nil {
		return response, err
	}
	s.printLine("POST %s %s", path, body)
	if expectedStatus == http.StatusPaymentRequired {
		// The rest of a 402 is the next challenge, which is long.
		var rejection struct {
			Reason        string `json:"reason"`
			PaymentStatus string `json:"payment_status"`
		}
		if err := json.Unmarshal(response.body, &rejection); err != nil {
			return response, err
		}
		s.printLine("  %s: %s, of a payment that is %s", response.Status, rejection.Reason, rejection.PaymentStatus)
	} else {
		s.printLine("  %s: %s", response.Status, response.body)
	}
	if receipt, settled := client.ReceiptOf(response.Response); settled {
		s.printLine("  settled in transaction %s", receipt.Transaction)
	}
	return response, s.printBalance(ctx)
}

func (s *script) printBalance(ctx context.Context) error {
	balance, err := s.dev.Chain.GetBalance(ctx, s.wallet.Signer.Address())
	s.printLine("The wallet holds %s USDC.", balance)
	return err
}
