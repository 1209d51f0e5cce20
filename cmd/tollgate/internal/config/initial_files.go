package config

import (
	"crypto/ecdsa"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/contracts/usdc"
)

type generatedFile struct{ path, text string }

// WriteInitialFiles writes tollgate.yaml, tollgate.env and secrets/ to directory, which must be an absolute path.
// It generates the treasury and relayer keys, and returns their addresses once the keys are on disk.
func WriteInitialFiles(directory string, network usdc.Network) (treasury, relayer common.Address, err error) {
	// Paths are written in single quotes, the only quoting that a shell and systemd parse identically.
	if strings.ContainsAny(directory, "'\r\n") {
		return treasury, relayer, errors.New("--dir: the path contains a single quote or a line break, which an environment file cannot represent")
	}
	treasuryKey, treasuryErr := crypto.GenerateKey()
	relayerKey, relayerErr := crypto.GenerateKey()
	if err := errors.Join(treasuryErr, relayerErr); err != nil {
		return treasury, relayer, err
	}
	if err := createFiles(generateFiles(directory, network, treasuryKey, relayerKey)); err != nil {
		return treasury, relayer, err
	}
	return crypto.PubkeyToAddress(treasuryKey.PublicKey), crypto.PubkeyToAddress(relayerKey.PublicKey), nil
}

func generateFiles(directory string, network usdc.Network, treasury, relayer *ecdsa.PrivateKey) []generatedFile {
	files := []generatedFile{{filepath.Join(directory, "tollgate.yaml"), fmt.Sprintf(configTemplate, network.Name, network.Confirmations, network.MaxFeeGwei)}}
	env := "# The paths of the secret files. In a shell: set -a; . ./tollgate.env; set +a\n"
	for _, secret := range []struct{ variable, value string }{
		{databaseVariable, "postgres://tollgate@127.0.0.1:5432/tollgate"},
		{redisVariable, "redis://127.0.0.1:6379"},
		{rpcVariable, "http://127.0.0.1:8545"},
		{relayerKeysVariable, hexutil.Encode(crypto.FromECDSA(relayer))},
		{treasuryKeyVariable, hexutil.Encode(crypto.FromECDSA(treasury))},
		{adminTokenVariable, rand.Text()},
	} {
		fileName := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(secret.variable, "TOLLGATE_"), "_", "-"))
		path := filepath.Join(directory, "secrets", fileName)
		files = append(files, generatedFile{path, secret.value + "\n"})
		env += fmt.Sprintf("%s_FILE='%s'\n", secret.variable, path)
	}
	return append(files, generatedFile{filepath.Join(directory, "tollgate.env"), env}, generatedFile{filepath.Join(directory, "secrets", ".gitignore"), "*\n"})
}

// createFiles creates all of files or none. It overwrites no file, since an existing key may control funds.
func createFiles(files []generatedFile) (err error) {
	var created []string
	defer func() {
		for i := 0; err != nil && i < len(created); i++ {
			err = errors.Join(err, os.Remove(created[i]))
		}
	}()
	for _, f := range files {
		if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
			return err
		}
		file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s exists, and init does not overwrite files: choose another --dir", f.path)
		} else if err != nil {
			return err
		}
		created = append(created, f.path)
		_, err = file.WriteString(f.text)
		if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

const configTemplate = `# Tollgate's settings. docs/configuration.md describes them all. Secrets are in the files that tollgate.env names.
# A setting that is commented out shows its default, or an example if it has none.

# A database holds the ledger of one network.
network: %s

# The public API. Put a proxy with TLS in front of it.
listen: 127.0.0.1:8402
# The operator's port. Its metrics need no token, so keep it private.
admin_listen: 127.0.0.1:8403

# The URL that callers use, and the proxies whose X-Forwarded-For is trusted.
# public_url: https://tools.example.com
# trusted_proxies: [127.0.0.1]

# Payments go to the treasury key's address. With another one, the treasury needs a USDC balance for refunds.
# pay_to: "0x..."

# The depth at which a transfer is final, and the maximum fee per unit of gas.
# confirmations: %d
# max_fee_gwei: %d

# Requests per minute. 0 disables a limit.
# rate_limits: {per_ip: 6000, per_wallet: 3000}

# SIGHUP reloads the tools. Prices are in USDC per call.
tools:
  - builtin: calculate_position_size
  # - name: summarize
  #   description: Summarize a text
  #   price: "0.01"
  #   upstream: http://127.0.0.1:9000/summarize
  #   input_schema: {type: object, required: [text], properties: {text: {type: string}}}
`
