package config_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
)

// The private keys 1 and 2, whose addresses are well known.
var keyOne, keyTwo = fmt.Sprintf("%064x", 1), fmt.Sprintf("%064x", 2)

const addressOne, addressTwo = "0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf", "0x2B5AD5c4795c026514f8317c7a215E218DcCD6cF"

func newDeploymentEnvironment() environment {
	return environment{
		"TOLLGATE_DATABASE_URL": "host=127.0.0.1 password=SECRET",
		"TOLLGATE_REDIS_URL":    "rediss+sentinel://:SECRET@127.0.0.1:26379?master_name=x",
		"TOLLGATE_RPC_URL":      "http://127.0.0.1:1/SECRET, https://127.0.0.1:2,",
		"TOLLGATE_RELAYER_KEYS": "0x" + keyOne + "," + keyTwo,
		"TOLLGATE_TREASURY_KEY": keyTwo,
	}
}

func TestSecretsFromVariablesAndFiles(t *testing.T) {
	files := environment{}
	for name, value := range newDeploymentEnvironment() {
		files[name+"_FILE"] = writeFile(t, filepath.Join(t.TempDir(), "secret"), "\uFEFF"+strings.ReplaceAll(value, ",", "\r\n")+"\r\n")
	}
	for _, env := range []environment{newDeploymentEnvironment(), files} {
		s, err := config.LoadSecrets(env.get)
		if err != nil {
			t.Fatal(err)
		}
		actual := append([]string{s.DatabaseURL, s.RedisURL}, s.RPCURLs...)
		for _, key := range append(s.RelayerKeys, s.TreasuryKey) {
			actual = append(actual, crypto.PubkeyToAddress(key.PublicKey).Hex())
		}
		expected := []string{"host=127.0.0.1 password=SECRET", newDeploymentEnvironment()["TOLLGATE_REDIS_URL"], "http://127.0.0.1:1/SECRET", "https://127.0.0.1:2", addressOne, addressTwo, addressTwo}
		if !slices.Equal(actual, expected) {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}

func TestEveryMissingSecretIsNamed(t *testing.T) {
	_, err := config.LoadSecrets(environment{}.get)
	for name := range newDeploymentEnvironment() {
		if err == nil || !strings.Contains(err.Error(), name+" is not set") {
			t.Errorf("%s is not in %v", name, err)
		}
	}
}

func TestInvalidSecretsAreNotQuoted(t *testing.T) {
	for expected, change := range map[string]environment{
		"TOLLGATE_TREASURY_KEY: must be a secp256k1":          {"TOLLGATE_TREASURY_KEY": "SECRET"},
		"TOLLGATE_RELAYER_KEYS: entry 2: must be":             {"TOLLGATE_RELAYER_KEYS": keyOne + "," + strings.Repeat("0", 64)},
		"TOLLGATE_RELAYER_KEYS: entries 1 and 3 are the same": {"TOLLGATE_RELAYER_KEYS": keyOne + "," + keyTwo + ",0X" + keyOne},
		"TOLLGATE_RELAYER_KEYS: has no entries":               {"TOLLGATE_RELAYER_KEYS": ","},
		"TOLLGATE_REDIS_URL: must be a valid URL":             {"TOLLGATE_REDIS_URL": "redis://:SECRET%@127.0.0.1"},
		"TOLLGATE_RPC_URL: entry 1: must be a valid URL":      {"TOLLGATE_RPC_URL": "127.0.0.1/SECRET"},
		"TOLLGATE_RPC_URL_FILE are both set":                  {"TOLLGATE_RPC_URL_FILE": "SECRET"},
		"TOLLGATE_RPC_URL_FILE: no such file":                 {"TOLLGATE_RPC_URL": "", "TOLLGATE_RPC_URL_FILE": "SECRET"},
	} {
		env := newDeploymentEnvironment()
		maps.Copy(env, change)
		_, err := config.LoadSecrets(env.get)
		if err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "SECRET") || strings.Contains(err.Error(), "0000") {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}

func TestSecretsAreRedacted(t *testing.T) {
	s, err := config.LoadSecrets(newDeploymentEnvironment().get)
	if err != nil {
		t.Fatal(err)
	}
	for _, value := range []any{s, &s, struct{ Inner config.Secrets }{s}} {
		var printed bytes.Buffer
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d", "%x"} {
			fmt.Fprintf(&printed, verb, value)
		}
		slog.New(slog.NewTextHandler(&printed, nil)).Info("start", "value", value)
		slog.New(slog.NewJSONHandler(&printed, nil)).Info("start", "value", value)
		if strings.Count(printed.String(), "[secrets]") != 9 || strings.Contains(printed.String(), "SECRET") {
			t.Errorf("printed %s", &printed)
		}
	}
}

func TestWalletKey(t *testing.T) {
	key, err := config.LoadWalletKey(environment{"TOLLGATE_WALLET_KEY": "\uFEFF 0x" + keyOne + "\n"}.get)
	if err != nil || crypto.PubkeyToAddress(key.PublicKey).Hex() != addressOne {
		t.Errorf("the key was misread: %v", err)
	}
	if _, err := config.LoadWalletKey(environment{}.get); err == nil || !strings.Contains(err.Error(), "TOLLGATE_WALLET_KEY is not set") {
		t.Errorf("got %v", err)
	}
}
