package admin

import (
	"crypto/hmac"
	"crypto/sha256"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/lru"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

const (
	sessionTTL = 12 * time.Hour
	// A client may send maxFailedAttempts wrong tokens at once, and then one in each attemptRefillInterval.
	maxFailedAttempts     = 10
	attemptRefillInterval = time.Minute
	maxTrackedClients     = 4096
)

// authenticator verifies the admin token and sessions. It counts failed attempts in memory, so that it works while Redis is down.
type authenticator struct {
	tokenHash  [sha256.Size]byte
	sessionKey []byte
	cookieName string

	mu             sync.Mutex
	failedAttempts lru.BasicLRU[netip.Prefix, *rate.Limiter]
}

// newAuthenticator derives the cookie's name and key from payTo, since browsers share cookies between the ports of a host.
func newAuthenticator(token string, payTo common.Address) *authenticator {
	key := hmac.New(sha256.New, []byte(token))
	key.Write([]byte("console session " + payTo.Hex()))
	return &authenticator{
		tokenHash: sha256.Sum256([]byte(token)), sessionKey: key.Sum(nil), cookieName: "tollgate_" + payTo.Hex()[2:10],
		failedAttempts: lru.NewBasicLRU[netip.Prefix, *rate.Limiter](maxTrackedClients),
	}
}

// verifyToken rejects even the correct token from a client with no attempts left, or the limit would not slow a brute-force search.
func (a *authenticator) verifyToken(clientIP, token string, now time.Time) *apiError {
	ip, _ := netip.ParseAddr(clientIP)
	// An IPv6 host can use any address of its /64.
	network, _ := ip.Unmap().Prefix(min(64, ip.Unmap().BitLen()))
	tokenHash := sha256.Sum256([]byte(token))

	a.mu.Lock()
	defer a.mu.Unlock()
	limiter, isTracked := a.failedAttempts.Get(network)
	if !isTracked {
		limiter = rate.NewLimiter(rate.Every(attemptRefillInterval), maxFailedAttempts)
	}
	if limiter.TokensAt(now) < 1 {
		return newAPIError(http.StatusTooManyRequests, "Too many wrong tokens from this address. Retry in a minute")
	}
	if hmac.Equal(tokenHash[:], a.tokenHash[:]) {
		return nil
	}
	limiter.AllowN(now, 1)
	a.failedAttempts.Add(network, limiter)
	return newAPIError(http.StatusUnauthorized, "The admin token is incorrect")
}

func (a *authenticator) signSession(expiresAt time.Time) (string, error) {
	return jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.RegisteredClaims{ExpiresAt: jwt.NewNumericDate(expiresAt)}).SignedString(a.sessionKey)
}

func (a *authenticator) hasValidSession(request *http.Request) bool {
	cookie, err := request.Cookie(a.cookieName)
	if err == nil {
		_, err = jwt.Parse(cookie.Value, func(*jwt.Token) (any, error) { return a.sessionKey, nil }, jwt.WithValidMethods([]string{"HS256"}))
	}
	return err == nil
}

// buildCookie takes Secure from the request's Origin, since TLS terminates at a proxy.
func (a *authenticator) buildCookie(request *http.Request, value string, maxAgeSeconds int) *http.Cookie {
	return &http.Cookie{Name: a.cookieName, Value: value, Path: "/", MaxAge: maxAgeSeconds,
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: strings.HasPrefix(request.Header.Get("Origin"), "https://")}
}
