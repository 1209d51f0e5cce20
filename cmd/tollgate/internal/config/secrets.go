package config

import (
	"crypto/ecdsa"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/tools/yamldoc"
)

// The variables that hold secrets. Each also has a _FILE form.
const (
	databaseVariable    = "TOLLGATE_DATABASE_URL"
	redisVariable       = "TOLLGATE_REDIS_URL"
	rpcVariable         = "TOLLGATE_RPC_URL"
	relayerKeysVariable = "TOLLGATE_RELAYER_KEYS"
	treasuryKeyVariable = "TOLLGATE_TREASURY_KEY"
	adminTokenVariable  = "TOLLGATE_ADMIN_TOKEN"
	walletKeyVariable   = "TOLLGATE_WALLET_KEY"
)

// secretVariables are those whose values a SecretGuard recognizes.
var secretVariables = []string{
	databaseVariable, redisVariable, rpcVariable, relayerKeysVariable, treasuryKeyVariable, adminTokenVariable, walletKeyVariable, passwordVariable,
}

// Secrets holds the values of the secret variables. They are redacted when it is printed, logged or encoded.
type Secrets struct {
	DatabaseURL, RedisURL string
	// RPCURLs are in order of preference.
	RPCURLs     []string
	RelayerKeys []*ecdsa.PrivateKey
	TreasuryKey *ecdsa.PrivateKey
	// AdminToken is empty when the console and the admin API are disabled.
	AdminToken string
}

const redactedText = "[secrets]"

// Format redacts the values in fmt.
func (Secrets) Format(state fmt.State, _ rune) { fmt.Fprint(state, redactedText) }

// LogValue redacts the values in slog.
func (Secrets) LogValue() slog.Value { return slog.StringValue(redactedText) }

// MarshalText redacts the values in encoders, such as slog's when Secrets is a field of a logged value.
func (Secrets) MarshalText() ([]byte, error) { return []byte(redactedText), nil }

// LoadSecrets reads the secrets that a deployment needs. Its error names every missing or invalid
// variable, and contains no value. The valid secrets are returned even with an error.
func LoadSecrets(getenv func(string) string) (Secrets, error) {
	var s Secrets
	var databaseErr, rpcErr error
	s.DatabaseURL, databaseErr = LoadDatabaseURL(getenv)
	s.RPCURLs, rpcErr = LoadRPCURLs(getenv)
	err := errors.Join(
		databaseErr,
		readSecret(getenv, redisVariable, &s.RedisURL, newURLParser("redis", "rediss", "redis+sentinel", "rediss+sentinel", "redis+cluster", "rediss+cluster")),
		rpcErr,
		readSecret(getenv, relayerKeysVariable, &s.RelayerKeys, keyParser(getenv).parseDistinctKeys),
		readSecret(getenv, treasuryKeyVariable, &s.TreasuryKey, keyParser(getenv).parseSingleKey),
		readAdminToken(getenv, &s.AdminToken),
	)
	return s, err
}

// LoadDatabaseURL reads TOLLGATE_DATABASE_URL.
func LoadDatabaseURL(getenv func(string) string) (url string, err error) {
	err = readSecret(getenv, databaseVariable, &url, parseText)
	return url, err
}

// LoadRPCURLs reads TOLLGATE_RPC_URL.
func LoadRPCURLs(getenv func(string) string) (urls []string, err error) {
	err = readSecret(getenv, rpcVariable, &urls, newListParser(newURLParser("http", "https")))
	return urls, err
}

func readAdminToken(getenv func(string) string, token *string) error {
	const name, minLength = adminTokenVariable, 24
	if getenv(name) == "" && getenv(name+"_FILE") == "" {
		return nil
	}
	return readSecret(getenv, name, token, func(text string) (string, error) {
		if len(text) < minLength {
			return "", fmt.Errorf("must be at least %d characters, since it authorizes transfers", minLength)
		}
		return text, nil
	})
}

// LoadWalletKey reads TOLLGATE_WALLET_KEY, the key that the call and mcp commands pay with.
func LoadWalletKey(getenv func(string) string) (*ecdsa.PrivateKey, error) {
	var key *ecdsa.PrivateKey
	err := readSecret(getenv, walletKeyVariable, &key, keyParser(getenv).parseSingleKey)
	return key, err
}

func readSecret[T any](getenv func(string) string, name string, target *T, parse func(string) (T, error)) (err error) {
	text, path := readSecretVariable(getenv, name), strings.TrimSpace(getenv(name+"_FILE"))
	switch {
	case text == "" && path == "":
		return fmt.Errorf("%[1]s is not set, nor is %[1]s_FILE", name)
	case text != "" && path != "":
		return fmt.Errorf("%[1]s and %[1]s_FILE are both set: unset one", name)
	case path != "":
		name += "_FILE"
		text, err = readSecretFile(path)
	}
	if err == nil {
		*target, err = parse(text)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// readSecretVariable decodes a variable like a file, since it may have been set from one.
// A value that is not UTF-8, such as a password in another encoding, is used unchanged.
func readSecretVariable(getenv func(string) string, name string) string {
	value := getenv(name)
	if text, err := yamldoc.ReadText(strings.NewReader(value), maxFileBytes); err == nil {
		value = text
	}
	return strings.TrimSpace(value)
}

func readSecretFile(path string) (string, error) {
	return trimSecret(readTextFile(path))
}

// trimSecret takes the result of reading a file, and removes the whitespace around its text.
func trimSecret(text string, err error) (string, error) {
	if text = strings.TrimSpace(text); err == nil && text == "" {
		return "", errors.New("the file is empty")
	}
	return text, err
}

// newListParser returns a parser for entries that are separated by commas or whitespace.
func newListParser[T any](parse func(string) (T, error)) func(string) ([]T, error) {
	return func(text string) ([]T, error) {
		var values []T
		for i, entry := range splitEntries(text) {
			value, err := parse(entry)
			if err != nil {
				return nil, fmt.Errorf("entry %d: %w", i+1, err)
			}
			values = append(values, value)
		}
		if len(values) == 0 {
			return nil, errors.New("has no entries")
		}
		return values, nil
	}
}

func splitEntries(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// newURLParser validates a URL before a driver does, because the drivers' errors would quote it.
func newURLParser(schemes ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		address, err := url.Parse(text)
		if err != nil || address.Host == "" || !slices.Contains(schemes, address.Scheme) {
			return "", fmt.Errorf("must be a valid URL that starts with one of %s://", strings.Join(schemes, "://, "))
		}
		return text, nil
	}
}

func parseHexKey(text string) (*ecdsa.PrivateKey, error) {
	key, err := crypto.HexToECDSA(strings.TrimPrefix(strings.ToLower(text), "0x"))
	if err != nil {
		return nil, errors.New("must be a secp256k1 private key: 64 hex digits, with or without 0x")
	}
	return key, nil
}
