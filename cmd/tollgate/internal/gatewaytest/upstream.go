package gatewaytest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/tollgate/tollgate/tools/proxy"
)

// Upstream is a seller's API that records its runs and echoes its arguments. The argument "status" sets the response's status,
// and "hold" blocks the call until Release.
type Upstream struct {
	URL string
	// Blocked receives a value for each call that starts to block.
	Blocked chan struct{}
	// Release unblocks all current and future calls.
	Release func()

	mu    sync.Mutex
	runs  []Run
	onRun func()
}

// Run is one call that reached the upstream.
type Run struct {
	PaymentID, Payer string
	Status           int
}

// NewUpstream starts an upstream.
func NewUpstream(t testing.TB) *Upstream {
	released := make(chan struct{})
	u := &Upstream{Blocked: make(chan struct{}, 1024), Release: sync.OnceFunc(func() { close(released) })}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		arguments := struct {
			Status int
			Hold   bool
		}{Status: http.StatusOK}
		_ = json.Unmarshal(body, &arguments)
		u.record(Run{r.Header.Get(proxy.PaymentIDHeader), r.Header.Get(proxy.PayerHeader), arguments.Status})
		if arguments.Hold {
			u.Blocked <- struct{}{}
			<-released
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "public, max-age=3600")
		w.WriteHeader(arguments.Status)
		_, _ = w.Write(body)
	}))
	t.Cleanup(func() {
		u.Release()
		server.Close()
	})
	u.URL = server.URL
	return u
}

func (u *Upstream) record(run Run) {
	u.mu.Lock()
	u.runs = append(u.runs, run)
	onRun := u.onRun
	u.mu.Unlock()
	if onRun != nil {
		onRun()
	}
}

// OnRun sets a hook that runs during each later call, before the response.
func (u *Upstream) OnRun(call func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.onRun = call
}

// Runs returns the calls so far.
func (u *Upstream) Runs() []Run {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.runs[:len(u.runs):len(u.runs)]
}
