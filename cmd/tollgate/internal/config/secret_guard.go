package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tollgate/tollgate/tools/yamldoc"
)

const (
	// A secret shorter than minEqualLength is not compared, and one shorter than minSubstringLength is compared
	// only with whole values. A password such as "tollgate" would otherwise match ordinary text.
	minEqualLength     = 8
	minSubstringLength = 16
)

var (
	// infrastructureVariables hold the credentials of a deployment's stores, proxy and cloud account.
	infrastructureVariables = []string{
		"PGPASSWORD", "PGSSLPASSWORD", "POSTGRES_PASSWORD", "POSTGRES_URL", "DATABASE_URL", "REDIS_URL", "REDIS_PASSWORD", "REDISCLI_AUTH",
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "VAULT_TOKEN", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN",
		"AWS_CONTAINER_AUTHORIZATION_TOKEN", "AZURE_CLIENT_SECRET", "IDENTITY_HEADER", "MSI_SECRET",
	}
	// infrastructureFileVariables hold the paths of such credentials.
	infrastructureFileVariables = []string{
		"PGPASSFILE", "PGSSLKEY", "PGSERVICEFILE", "GOOGLE_APPLICATION_CREDENTIALS", "AWS_SHARED_CREDENTIALS_FILE",
		"AWS_WEB_IDENTITY_TOKEN_FILE", "AZURE_FEDERATED_TOKEN_FILE",
	}
	// systemDirectories expose the process's environment and memory, or its Kubernetes service account.
	systemDirectories = []string{"/proc", "/sys", "/run/secrets/kubernetes.io", "/var/run/secrets/kubernetes.io"}

	privateKeyPattern = regexp.MustCompile(`[0-9a-f]{64}`)
)

// secretValue is a deployment secret, or a part of one, in lower case.
type secretValue struct{ variable, text string }

// secretFile is a file that a variable names as holding a deployment secret.
type secretFile struct {
	variable string
	info     fs.FileInfo
}

// SecretGuard recognizes a deployment's secrets by variable name, by file identity and by value.
// Its errors name a variable, and never contain a value.
type SecretGuard struct {
	values []secretValue
	files  []secretFile
	// keystoreAddresses identify encrypted keys without the cost of decrypting them.
	keystoreAddresses map[common.Address]string
}

// NewSecretGuard collects the secrets that the environment holds or names. It skips those that it cannot read.
func NewSecretGuard(getenv func(string) string) *SecretGuard {
	guard := &SecretGuard{keystoreAddresses: map[common.Address]string{}}
	for _, variable := range slices.Concat(secretVariables, infrastructureVariables) {
		guard.addSecret(variable, readSecretVariable(getenv, variable))
		guard.addFile(variable+"_FILE", getenv(variable+"_FILE"))
	}
	for _, variable := range infrastructureFileVariables {
		guard.addFile(variable, getenv(variable))
	}
	return guard
}

func (g *SecretGuard) addFile(variable, path string) {
	path = strings.TrimSpace(path)
	info, err := os.Stat(path)
	// Reading a pipe here would consume the secret before LoadSecrets reads it.
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	g.files = append(g.files, secretFile{variable, info})
	if text, err := readSecretFile(path); err == nil {
		g.addSecret(variable, text)
	}
}

func (g *SecretGuard) addSecret(variable, text string) {
	switch name := strings.TrimSuffix(variable, "_FILE"); {
	case text == "":
	case strings.HasPrefix(text, "{"):
		g.addValue(variable, text)
		g.addKeystores(variable, text)
	case name == databaseVariable:
		g.addValue(variable, text)
		// The driver also resolves a password from the key=value form, a service file and ~/.pgpass.
		if connection, err := pgconn.ParseConfig(text); err == nil {
			g.addValue(variable, connection.Password)
		}
		g.addURL(variable, text)
	case strings.Contains(text, "://"):
		for _, entry := range splitEntries(text) {
			g.addURL(variable, entry)
		}
	default:
		g.addValue(variable, text)
		for _, key := range privateKeyPattern.FindAllString(strings.ToLower(text), -1) {
			g.addValue(variable, key)
		}
	}
}

// addURL records the credentials in a URL. A bare origin is not a secret, and a tool may have the same one.
func (g *SecretGuard) addURL(variable, text string) {
	address, err := url.Parse(text)
	if err != nil {
		g.addValue(variable, text)
		return
	}
	if password, found := address.User.Password(); found {
		g.addValue(variable, text)
		g.addValue(variable, password)
		g.addValue(variable, url.QueryEscape(password))
	}
	// Node providers put an API key in the path, the query or the user name.
	isHTTP := strings.HasPrefix(address.Scheme, "http")
	for name, values := range address.Query() {
		if isHTTP && len(values[0]) >= minSubstringLength || strings.Contains(name, "password") {
			g.addValue(variable, values[0])
		}
	}
	for _, part := range append(strings.Split(address.Path, "/"), address.User.Username()) {
		if isHTTP && len(part) >= minSubstringLength && strings.ContainsAny(part, "0123456789") {
			g.addValue(variable, part)
		}
	}
}

func (g *SecretGuard) addKeystores(variable, text string) {
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var keystore struct {
			Address string
			Crypto  struct{ Ciphertext string }
		}
		if decoder.Decode(&keystore) != nil {
			return
		}
		g.addValue(variable, keystore.Crypto.Ciphertext)
		if common.IsHexAddress(keystore.Address) {
			g.keystoreAddresses[common.HexToAddress(keystore.Address)] = variable
		}
	}
}

func (g *SecretGuard) addValue(variable, text string) {
	if len(text) >= minEqualLength {
		g.values = append(g.values, secretValue{variable, strings.ToLower(text)})
	}
}

// isDeploymentVariable ignores letter case, as variable lookup does on Windows.
func isDeploymentVariable(name string) bool {
	name = strings.ToUpper(name)
	return strings.HasPrefix(name, "TOLLGATE_") || slices.Contains(infrastructureVariables, name)
}

// CheckText returns an error if text equals or contains a deployment secret.
func (g *SecretGuard) CheckText(text string) error {
	text = strings.ToLower(strings.TrimSpace(text))
	for _, secret := range g.values {
		if text == secret.text || len(secret.text) >= minSubstringLength && strings.Contains(text, secret.text) {
			return newSecretError(secret.variable)
		}
	}
	return nil
}

// checkCredential is CheckText for a value that is sent to an upstream. It also recognizes the plaintext of an encrypted key.
func (g *SecretGuard) checkCredential(value string) error {
	for _, candidate := range privateKeyPattern.FindAllString(strings.ToLower(value), -1) {
		key, err := parseHexKey(candidate)
		if err != nil {
			continue
		}
		if variable := g.keystoreAddresses[crypto.PubkeyToAddress(key.PublicKey)]; variable != "" {
			return newSecretError(variable)
		}
	}
	return g.CheckText(value)
}

func newSecretError(variable string) error {
	return fmt.Errorf("contains the deployment secret of %s, which no tool may use", variable)
}

// CheckFile returns an error if the file is not a regular file, or is the file of a deployment secret under any name.
func (g *SecretGuard) CheckFile(info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return errors.New("is not a regular file")
	}
	for _, secret := range g.files {
		if os.SameFile(info, secret.info) {
			return fmt.Errorf("is the file of %s, a deployment secret that no tool may use", secret.variable)
		}
	}
	return nil
}

// checkedFile is a file that passed a SecretGuard.
type checkedFile struct {
	// realPath is absolute and has no symbolic links.
	realPath string
	info     fs.FileInfo
}

// resolveFile follows the symbolic links of path and checks the file that it leads to. Its errors omit the path.
func (g *SecretGuard) resolveFile(path string) (checkedFile, error) {
	realPath, err := resolveLinks(path)
	if err != nil {
		return checkedFile{}, stripPath(err)
	}
	for _, directory := range systemDirectories {
		if _, inside := cutDirectory(realPath, directory); inside {
			return checkedFile{}, fmt.Errorf("is under %s, which no tool may read", directory)
		}
	}
	info, err := os.Stat(realPath)
	if err != nil {
		return checkedFile{}, stripPath(err)
	}
	return checkedFile{realPath, info}, g.CheckFile(info)
}

// readText reads the file, unless it was replaced after it was checked.
func (f checkedFile) readText(limit int) (string, error) {
	file, err := os.Open(f.realPath)
	if err != nil {
		return "", stripPath(err)
	}
	defer func() { _ = file.Close() }()
	if opened, err := file.Stat(); err != nil || !os.SameFile(opened, f.info) {
		return "", errors.New("the file was replaced while it was being read")
	}
	text, err := yamldoc.ReadText(file, limit)
	return text, stripPath(err)
}

func resolveLinks(path string) (string, error) {
	absolutePath, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolutePath)
}

// cutDirectory returns path relative to directory, and whether path is directory or lies under it.
func cutDirectory(path, directory string) (string, bool) {
	relativePath, err := filepath.Rel(directory, path)
	return relativePath, err == nil && filepath.IsLocal(relativePath)
}
