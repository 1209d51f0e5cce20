//go:build chaos

package chaos

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/tollgate/tollgate/tools/proxy"
)

type callID int

// arguments are a call's body. They control the upstream, and its result echoes them.
type arguments struct {
	ID      callID        `json:"id"`
	Fails   bool          `json:"fails"`
	Takes   time.Duration `json:"takes"`
	Prepaid bool          `json:"prepaid"`
}

type run struct {
	paymentID string
	succeeded bool
	startedAt time.Time
}

// upstream is the seller's API. It counts runs by the id in the body, which no gateway controls.
type upstream struct {
	URL string

	mu   sync.Mutex
	runs map[callID][]run
	// total excludes prepaid runs.
	total int
}

func newUpstream(t *testing.T) *upstream {
	u := &upstream{runs: make(map[callID][]run)}
	server := httptest.NewServer(u)
	t.Cleanup(server.Close)
	u.URL = server.URL
	return u
}

func (u *upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var args arguments
	if err := json.NewDecoder(r.Body).Decode(&args); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	u.mu.Lock()
	u.runs[args.ID] = append(u.runs[args.ID], run{r.Header.Get(proxy.PaymentIDHeader), !args.Fails, time.Now()})
	u.total += boolToInt(!args.Prepaid)
	u.mu.Unlock()

	time.Sleep(args.Takes)
	w.Header().Set("Content-Type", "application/json")
	if args.Fails {
		w.WriteHeader(http.StatusInternalServerError)
	}
	_ = json.NewEncoder(w).Encode(args) // the gateway may have been killed
}

func (u *upstream) countPaidRuns() int {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.total
}

func (u *upstream) listRuns(id callID) []run {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.runs[id]
}
