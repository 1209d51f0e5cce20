package admin

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
)

func TestSessionExpiresAndBelongsToItsDeployment(t *testing.T) {
	own, other := newAuthenticator("token", common.Address{1}), newAuthenticator("token", common.Address{2})
	for name, test := range map[string]struct {
		signer   *authenticator
		ttl      time.Duration
		expected bool
	}{"unexpired": {own, time.Hour, true}, "expired": {own, -time.Second, false}, "another deployment's": {other, time.Hour, false}} {
		session, err := test.signer.signSession(time.Now().Add(test.ttl))
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		request.AddCookie(&http.Cookie{Name: own.cookieName, Value: session})
		if actual := own.hasValidSession(request); err != nil || actual != test.expected {
			t.Errorf("%s: hasValidSession() = %v with error %v, expected %v", name, actual, err, test.expected)
		}
	}
}

func TestWrongTokensLockOutOneNetworkForAMinute(t *testing.T) {
	a, now := newAuthenticator("token", common.Address{}), time.Now()
	for i := range maxFailedAttempts {
		if apiErr := a.verifyToken("2001:db8::"+strconv.Itoa(i), "wrong", now); apiErr.Status != http.StatusUnauthorized {
			t.Fatalf("attempt %d: status %d, expected 401", i, apiErr.Status)
		}
	}
	if a.verifyToken("2001:db8::ffff", "token", now.Add(59*time.Second)) == nil {
		t.Error("a network with no attempts left was authenticated")
	}
	if a.verifyToken("2001:db8:1::1", "token", now) != nil || a.verifyToken("2001:db8::1", "token", now.Add(61*time.Second)) != nil {
		t.Error("the correct token was rejected from another network, or after attemptRefillInterval")
	}
}
