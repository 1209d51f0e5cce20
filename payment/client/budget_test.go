package client_test

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/client"
)

// hookSigner calls beforeSign, and fails with its error, if any.
type hookSigner struct {
	client.Signer
	beforeSign func() error
}

func (s hookSigner) Sign(domain usdc.Domain, a usdc.Authorization) ([]byte, error) {
	if err := s.beforeSign(); err != nil {
		return nil, err
	}
	return s.Signer.Sign(domain, a)
}

func TestBudgetIsReleasedOnlyForUnsentSignature(t *testing.T) {
	server := newFakeServer(t, replyWith(http.StatusPaymentRequired, buildChallenge(entryV2)), replyWith(http.StatusPaymentRequired, "rejected"))
	transport, signer := newTransport(t)
	transport.Budget = client.NewBudget(transport.MaxPrice)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, interrupt := range []func() error{func() error { return errors.New("locked") }, func() error { cancel(); return nil }} {
		transport.Signer = hookSigner{signer, interrupt}
		if _, err := sendRequest(transport, newPostRequest(t, server.URL).WithContext(ctx)); err == nil || transport.Budget.Left() != transport.MaxPrice {
			t.Fatalf("got %v, with %s left", err, transport.Budget.Left())
		}
	}

	transport.Signer = signer
	_, err := sendRequest(transport, newPostRequest(t, server.URL))
	requireNoError(t, err)
	_, err = sendRequest(transport, newPostRequest(t, server.URL))
	if over, ok := errors.AsType[*client.BudgetError](err); !ok || over.Left != 0 {
		t.Fatalf("after a rejected payment: %v", err)
	}
	if _, paid := server.getRequests(); len(paid) != 1 {
		t.Errorf("the server received %d payments", len(paid))
	}
}
