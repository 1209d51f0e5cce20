package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/tollgate/tollgate/payment/x402"
)

// maxBufferedBytes of a paid response are read before it is returned. The remainder is streamed.
const maxBufferedBytes = 16 << 20

// paidRequest is a request with its payment and idempotency key, which every attempt repeats unchanged.
type paidRequest struct {
	transport *Transport
	// original has neither the payment nor a generated key.
	original *http.Request
	unknown  UnknownOutcomeError
	// mayBeClaimed is false while every response was 429. Only that status shows that the server did not process
	// the payment: a 503 may come from a proxy.
	mayBeClaimed bool
}

// sendPaid sends a payment for the first time with this request.
func (t *Transport) sendPaid(request *http.Request, payment Payment) (*http.Response, error) {
	key := cmp.Or(request.Header.Get(x402.HeaderIdempotencyKey), generateIdempotencyKey())
	return (&paidRequest{transport: t, original: request, unknown: UnknownOutcomeError{Payment: payment, IdempotencyKey: key}}).send()
}

// send returns the final response, whose body resumes if its connection breaks.
func (p *paidRequest) send() (*http.Response, error) {
	response, err := p.sendUntilFinal(p.original.Context(), &backoff{timeout: p.transport.retryFor()})
	if err != nil {
		return nil, p.recordInterruption(err)
	}
	if response.StatusCode == http.StatusOK {
		response.Body = &resumingBody{request: p, current: response.Body}
	}
	return response, nil
}

// recordInterruption lets the next identical request resume the payment, and returns the error to report.
func (p *paidRequest) recordInterruption(cause error) error {
	p.transport.interrupted.add(p.original, p.unknown)
	unknown := p.unknown
	unknown.Err = cause
	return &unknown
}

func (p *paidRequest) sendUntilFinal(ctx context.Context, retries *backoff) (*http.Response, error) {
	request := p.original.Clone(ctx)
	request.Header.Set(x402.HeaderIdempotencyKey, p.unknown.IdempotencyKey)
	request.Header.Set(p.unknown.Payment.Header, p.unknown.Payment.Value)
	for {
		response, err := p.transport.sendCopy(request)
		p.mayBeClaimed = p.mayBeClaimed || err != nil || response.StatusCode != http.StatusTooManyRequests
		if err == nil {
			err = p.unknown.checkRetryable(response)
		}
		if err == nil {
			return response, nil
		}
		delay, ok := retries.nextDelay(response)
		if !ok && !p.mayBeClaimed {
			return response, nil
		}
		if response != nil {
			response.Body.Close()
		}
		if !ok {
			return nil, err
		}
		if ctxErr := sleep(ctx, delay); ctxErr != nil {
			return nil, fmt.Errorf("%w, after: %w", ctxErr, err)
		}
	}
}

// checkRetryable returns the reason to resend a paid request, or nil if response is final.
// It records the payment ID and the transaction hash from response in e.
func (e *UnknownOutcomeError) checkRetryable(response *http.Response) error {
	e.PaymentID = cmp.Or(response.Header.Get(x402.HeaderPaymentID), e.PaymentID)
	if response.StatusCode == http.StatusInternalServerError || isEventStream(response) {
		return nil
	}
	body, err := bufferBody(response)
	if err != nil {
		return fmt.Errorf("response body is truncated: %w", err)
	}
	switch response.StatusCode {
	case http.StatusConflict, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
	default:
		return nil
	}
	var problem struct {
		Reason      x402.Reason `json:"reason"`
		Detail      string      `json:"detail"`
		PaymentID   string      `json:"payment_id"`
		Transaction string      `json:"transaction"`
	}
	// A proxy's error page is not JSON. The status code alone decides in that case.
	_ = json.Unmarshal(body, &problem)
	if response.StatusCode == http.StatusConflict && problem.Reason != x402.PaymentInProgress {
		return nil
	}
	e.PaymentID, e.Transaction = cmp.Or(problem.PaymentID, e.PaymentID), cmp.Or(problem.Transaction, e.Transaction)
	return fmt.Errorf("server responded with status %d %.200q", response.StatusCode, cmp.Or(problem.Detail, string(problem.Reason), http.StatusText(response.StatusCode)))
}

// bufferBody reads up to maxBufferedBytes, so that a truncated body is detected while the request can be retried.
// response.Body still reads from the first byte afterwards.
func bufferBody(response *http.Response) ([]byte, error) {
	rest := response.Body
	start, err := io.ReadAll(io.LimitReader(rest, maxBufferedBytes))
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), rest), rest}
	return start, err
}
