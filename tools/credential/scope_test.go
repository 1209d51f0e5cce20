package credential_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/tools/credential"
)

// Deployments store these names in their environment, so they must never change.
func TestVariableNameIsStable(t *testing.T) {
	scope := credential.NewScope("https://api.example.com/v1/{id}?key=${KEY}", "", common.Address{})
	if name, expected := scope.FormatVariable(credential.Token), "UPSTREAM_API_EXAMPLE_COM_I2IHZCG7EEB2RXWQ_TOKEN"; name != expected {
		t.Errorf("got %s, expected %s", name, expected)
	}
}

func TestOnlyItsOwnScopeOwnsAVariable(t *testing.T) {
	if err := flag.Set("rapid.seed", "402"); err != nil {
		t.Fatal(err)
	}
	drawScope := func(r *rapid.T) (credential.Scope, string) {
		origin := rapid.StringMatching(`https?://a[.-]b\.test(:8[01]80)?`).Draw(r, "origin")
		hostHeader := rapid.SampledFrom([]string{"", "c.test"}).Draw(r, "hostHeader")
		seller := common.Address{rapid.ByteRange(0, 1).Draw(r, "seller")}
		path := rapid.SampledFrom([]string{"", "/", "/v1/{id}", "?key=${KEY}"}).Draw(r, "path")
		return credential.NewScope(origin+path, hostHeader, seller), fmt.Sprint(origin, " ", hostHeader, seller)
	}
	rapid.Check(t, func(r *rapid.T) {
		first, firstIdentity := drawScope(r)
		second, secondIdentity := drawScope(r)
		name := first.FormatVariable(credential.Key)
		if !first.OwnsVariable(name+"_2") || second.OwnsVariable(name) != (firstIdentity == secondIdentity) || second.MatchesHostVariable(name) {
			r.Fatalf("%s belongs to %s, and is matched wrongly for %s", name, firstIdentity, secondIdentity)
		}
	})
}
