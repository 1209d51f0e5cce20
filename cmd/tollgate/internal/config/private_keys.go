package config

import (
	"crypto/ecdsa"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/accounts/keystore"
)

const passwordVariable = "TOLLGATE_KEYSTORE_PASSWORD"

// The libraries' own errors quote parts of what they read.
var errNotKeystore = errors.New("starts with { but is not a go-ethereum keystore (Web3 Secret Storage)")

// keyParser parses private keys from hex or from keystores. It is the getenv that provides the keystore password.
type keyParser func(string) string

func (getenv keyParser) parseKeys(text string) ([]*ecdsa.PrivateKey, error) {
	if !strings.HasPrefix(text, "{") {
		return newListParser(parseHexKey)(text)
	}
	var password string
	if err := readSecret(getenv, passwordVariable, &password, parseText); err != nil {
		return nil, fmt.Errorf("is a keystore, but %w", err)
	}
	var keys []*ecdsa.PrivateKey
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		key, err := decryptNextKeystore(decoder, password)
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", len(keys)+1, err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func (getenv keyParser) parseSingleKey(text string) (*ecdsa.PrivateKey, error) {
	if !strings.HasPrefix(text, "{") {
		return parseHexKey(text)
	}
	keys, err := getenv.parseKeys(text)
	if err != nil {
		return nil, err
	}
	if len(keys) != 1 {
		return nil, fmt.Errorf("contains %d keystores, expected 1", len(keys))
	}
	return keys[0], nil
}

func decryptNextKeystore(decoder *json.Decoder, password string) (_ *ecdsa.PrivateKey, err error) {
	// DecryptKey panics on a keystore that lacks a parameter.
	defer func() {
		if recover() != nil {
			err = errNotKeystore
		}
	}()
	var encoded json.RawMessage
	if decoder.Decode(&encoded) != nil {
		return nil, errNotKeystore
	}
	key, err := keystore.DecryptKey(encoded, password)
	if errors.Is(err, keystore.ErrDecrypt) {
		return nil, errors.New(passwordVariable + " does not decrypt this keystore")
	} else if err != nil {
		return nil, errNotKeystore
	}
	return key.PrivateKey, nil
}

func (getenv keyParser) parseDistinctKeys(text string) ([]*ecdsa.PrivateKey, error) {
	keys, err := getenv.parseKeys(text)
	for i, key := range keys {
		// Two senders on one key would race for its nonces.
		if first := slices.IndexFunc(keys[:i], func(other *ecdsa.PrivateKey) bool { return other.Equal(key) }); first >= 0 {
			return nil, fmt.Errorf("entries %d and %d are the same key", first+1, i+1)
		}
	}
	return keys, err
}
