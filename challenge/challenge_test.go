package challenge

import (
	"crypto/rand"
	"errors"
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack/devstacktest"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func openTestClient(t *testing.T, url string) *Client {
	t.Helper()
	client, err := Open(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func TestIssueAndFind(t *testing.T) {
	server, ctx := devstacktest.NewRedis(t), t.Context()
	client := openTestClient(t, server.URL())
	store := NewStore(client, time.Hour)
	issue := func() string {
		memo, err := store.Issue(ctx, "echo", 3000, common.Address{7})
		if err != nil {
			t.Fatal(err)
		}
		return memo
	}
	memo := issue()
	if issue() == memo {
		t.Error("two challenges have one memo")
	}
	found, err := store.Find(ctx, memo)
	if err != nil || found != (Challenge{"echo", 3000, common.Address{7}, found.Expiry}) || time.Until(found.Expiry).Round(time.Hour) != time.Hour {
		t.Errorf("found %+v, %v", found, err)
	}
	if remainingTTL := client.TTL(ctx, keyPrefix+memo).Val(); remainingTTL.Round(time.Hour) != time.Hour {
		t.Errorf("Redis keeps it for %s", remainingTTL)
	}

	expired, truncated := rand.Text(), rand.Text()
	if err := client.MSet(ctx, keyPrefix+expired, Challenge{Expiry: time.Now().Add(-time.Second)}.encode(), keyPrefix+truncated, "short").Err(); err != nil {
		t.Fatal(err)
	}
	for name, memo := range map[string]string{"expired but still in Redis": expired, "truncated": truncated, "never issued": rand.Text(), "empty": "", "lower case": strings.ToLower(memo)} {
		if _, err := store.Find(ctx, memo); !errors.Is(err, ErrUnknown) {
			t.Errorf("%s: got %v, expected ErrUnknown", name, err)
		}
	}

	server.Stop()
	if _, err := store.Find(ctx, memo); err == nil || errors.Is(err, ErrUnknown) {
		t.Errorf("an outage returned %v, which would ask the caller to pay again", err)
	}
	if memo, err := store.Issue(ctx, "echo", 1, common.Address{}); err == nil {
		t.Errorf("issued %s without Redis", memo)
	}
}

func TestEncodingRoundTrips(t *testing.T) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		expected := Challenge{
			Subject: rapid.String().Draw(t, "subject"), Amount: usdc.Amount(rapid.Int64Min(0).Draw(t, "amount")),
			Recipient: common.Address(rapid.SliceOfN(rapid.Byte(), 20, 20).Draw(t, "recipient")),
			Expiry:    time.UnixMilli(rapid.Int64Range(0, 1<<48).Draw(t, "expiry")),
		}
		if actual, ok := decodeChallenge(expected.encode()); !ok || actual != expected {
			t.Fatalf("got %+v, expected %+v", actual, expected)
		}
	})
}

func TestErrorsOmitThePassword(t *testing.T) {
	for _, url := range []string{
		"SECRET", "http://:SECRET@127.0.0.1", "redis://:SECRET%zz@127.0.0.1", "redis://:SECRET@127.0.0.1:port", "redis://:a/SECRET@127.0.0.1",
		"redis://127.0.0.1?SECRET=1", "redis+ring://:SECRET@127.0.0.1", "redis+sentinel://:SECRET@127.0.0.1", "redis+cluster://127.0.0.1?addr=SECRET",
	} {
		if _, err := Connect(url); err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v", url, err)
		}
	}
	_, address, _ := strings.Cut(devstacktest.NewRedis(t).URL(), "@")
	if _, err := Open(t.Context(), "redis://:SECRET@"+address); err == nil || strings.Contains(err.Error(), "SECRET") {
		t.Errorf("a wrong password returned %v", err)
	}
}
