package client

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tollgate/tollgate/payment/x402"
)

// ResumeWindow is how long after an *UnknownOutcomeError an identical request resumes its payment.
// It equals a gateway's default resume_window, after which an uncollected result is refunded.
const ResumeWindow = 2 * time.Minute

type requestDigest [sha256.Size]byte

// digestRequest hashes the method, URL, headers and body of a request from cloneReplayable.
func digestRequest(request *http.Request) (requestDigest, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q\n", request.Method, request.Host, request.URL)
	if err := request.Header.Write(hash); err != nil {
		return requestDigest{}, err
	}
	fmt.Fprintln(hash)
	if request.GetBody != nil {
		body, err := request.GetBody()
		if err != nil {
			return requestDigest{}, err
		}
		defer body.Close()
		if _, err := io.Copy(hash, body); err != nil {
			return requestDigest{}, err
		}
	}
	return requestDigest(hash.Sum(nil)), nil
}

type interruptedPayment struct {
	request   requestDigest
	unknown   UnknownOutcomeError
	expiresAt time.Time
}

// interruptedPayments holds the payments whose outcome is unknown. Resending one costs nothing,
// whereas a second signature would count against the budget even if the server never used it.
type interruptedPayments struct {
	mutex    sync.Mutex
	payments []interruptedPayment
}

func (i *interruptedPayments) add(request *http.Request, unknown UnknownOutcomeError) {
	// Without a digest, a later request cannot be matched to this payment.
	digest, err := digestRequest(request)
	if err != nil {
		return
	}
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.payments = append(i.payments, interruptedPayment{request: digest, unknown: unknown, expiresAt: time.Now().Add(ResumeWindow)})
}

// take removes and returns the oldest unexpired payment of an identical request.
func (i *interruptedPayments) take(request *http.Request) (unknown UnknownOutcomeError, found bool) {
	if i.removeExpired() == 0 {
		return unknown, false
	}
	digest, err := digestRequest(request)
	if err != nil {
		return unknown, false
	}
	i.mutex.Lock()
	defer i.mutex.Unlock()
	index := slices.IndexFunc(i.payments, func(p interruptedPayment) bool { return p.request == digest })
	if index < 0 {
		return unknown, false
	}
	unknown = i.payments[index].unknown
	i.payments = slices.Delete(i.payments, index, index+1)
	return unknown, true
}

func (i *interruptedPayments) removeExpired() (remainingCount int) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.payments = slices.DeleteFunc(i.payments, func(p interruptedPayment) bool { return time.Now().After(p.expiresAt) })
	return len(i.payments)
}

// remove deletes a payment that the application resends itself.
func (i *interruptedPayments) remove(headerValue string) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.payments = slices.DeleteFunc(i.payments, func(p interruptedPayment) bool { return p.unknown.Payment.Value == headerValue })
}

// needsNewPayment reports whether the response to a resumed payment shows that the payment can no longer yield a result.
func needsNewPayment(request *http.Request, response *http.Response) bool {
	if response.StatusCode == http.StatusPaymentRequired {
		return true
	}
	// An application-supplied idempotency key replays the first outcome, so a new payment would get the same response.
	if request.Header.Get(x402.HeaderIdempotencyKey) != "" {
		return false
	}
	if response.StatusCode != http.StatusInternalServerError {
		return response.StatusCode == http.StatusGone
	}
	body, err := bufferBody(response)
	return err == nil && (ReportsRefund(body) || ReportsVoid(body))
}
