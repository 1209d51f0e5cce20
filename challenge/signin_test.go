package challenge

import (
	"encoding/binary"
	"errors"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/ethereum/go-ethereum/common"
)

func TestSignInIsSingleUseAndExpires(t *testing.T) {
	server := miniredis.RunT(t)
	store, request := NewStore(openTestClient(t, "redis://"+server.Addr()+"?read_timeout=1m"), time.Hour), common.Hash{1, 2, 3}

	for scenario, end := range map[string]func(nonce string) error{
		"used":    func(nonce string) error { return store.ConsumeSignIn(t.Context(), nonce) },
		"expired": func(string) error { server.FastForward(5 * time.Minute); return nil },
		"expired, though Redis kept it": func(nonce string) error {
			issuedAt := time.Now().Add(-6 * time.Minute).Unix()
			return server.Set(signInPrefix+nonce, string(binary.BigEndian.AppendUint64(request.Bytes(), uint64(issuedAt))))
		},
	} {
		issued, err := store.IssueSignIn(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		if found, err := store.FindSignIn(t.Context(), issued.Nonce); err != nil || found.Request != request || !found.IssuedAt.Equal(issued.IssuedAt) {
			t.Fatalf("issued %+v, found %+v, %v", issued, found, err)
		}
		if err := end(issued.Nonce); err != nil {
			t.Fatal(err)
		}
		if _, err := store.FindSignIn(t.Context(), issued.Nonce); !errors.Is(err, ErrUnknown) {
			t.Errorf("finding a nonce that is %s: %v", scenario, err)
		}
		if err := store.ConsumeSignIn(t.Context(), issued.Nonce); scenario == "used" && !errors.Is(err, ErrUnknown) {
			t.Errorf("using a nonce twice: %v", err)
		}
	}
}
