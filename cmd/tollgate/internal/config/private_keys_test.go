package config_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
)

func encryptKey(t *testing.T, hexKey, password string) string {
	t.Helper()
	key, err := crypto.HexToECDSA(hexKey)
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := keystore.EncryptKey(&keystore.Key{Address: crypto.PubkeyToAddress(key.PublicKey), PrivateKey: key}, password, keystore.LightScryptN, 1)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func TestKeysFromKeystores(t *testing.T) {
	const password = "open, SECRET sesame"
	one, two := encryptKey(t, keyOne, password), encryptKey(t, keyTwo, password)
	file := func(text string) string { return writeFile(t, filepath.Join(t.TempDir(), "secret"), text+"\n") }
	env := environment{
		"TOLLGATE_DATABASE_URL": "host=127.0.0.1", "TOLLGATE_REDIS_URL": "redis://127.0.0.1", "TOLLGATE_RPC_URL": "http://127.0.0.1",
		"TOLLGATE_RELAYER_KEYS_FILE": file(two + one), "TOLLGATE_TREASURY_KEY_FILE": file(one), "TOLLGATE_WALLET_KEY": two,
		"TOLLGATE_KEYSTORE_PASSWORD_FILE": file(password),
	}
	secrets, err := config.LoadSecrets(env.get)
	wallet, walletErr := config.LoadWalletKey(env.get)
	if err != nil || walletErr != nil {
		t.Fatal(err, walletErr)
	}
	var actual []string
	for _, key := range append(secrets.RelayerKeys, secrets.TreasuryKey, wallet) {
		actual = append(actual, crypto.PubkeyToAddress(key.PublicKey).Hex())
	}
	if expected := []string{addressTwo, addressOne, addressOne, addressTwo}; fmt.Sprint(actual) != fmt.Sprint(expected) {
		t.Errorf("got %s, expected %s", actual, expected)
	}

	for _, fault := range []struct{ variable, text, expected string }{
		{"KEYSTORE_PASSWORD", "", "TOLLGATE_TREASURY_KEY_FILE: is a keystore, but TOLLGATE_KEYSTORE_PASSWORD is not set"},
		{"KEYSTORE_PASSWORD", "another SECRET", "TOLLGATE_KEYSTORE_PASSWORD does not decrypt"},
		{"RELAYER_KEYS", one + "\n" + encryptKey(t, keyTwo, "other"), "entry 2: TOLLGATE_KEYSTORE_PASSWORD does not decrypt"},
		{"RELAYER_KEYS", one + encryptKey(t, keyOne, password), "entries 1 and 2 are the same key"},
		{"RELAYER_KEYS", one + "\nSECRET", "is not a go-ethereum keystore"},
		{"TREASURY_KEY", one + two, "contains 2 keystores"},
		{"TREASURY_KEY", one[:len(one)/2], "is not a go-ethereum keystore"},
		{"TREASURY_KEY", strings.Replace(one, `"salt"`, `"pepper"`, 1), "is not a go-ethereum keystore"},
		{"TREASURY_KEY", strings.Replace(one, "aes-128-ctr", "SECRET", 1), "is not a go-ethereum keystore"},
	} {
		invalid, name := maps.Clone(env), "TOLLGATE_"+fault.variable+"_FILE"
		if invalid[name] = ""; fault.text != "" {
			invalid[name] = file(fault.text)
		}
		if _, err := config.LoadSecrets(invalid.get); err == nil || !strings.Contains(err.Error(), fault.expected) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("got %v, expected %q", err, fault.expected)
		}
	}
}
