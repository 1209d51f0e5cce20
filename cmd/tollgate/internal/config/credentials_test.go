package config_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/tools/credential"
)

const (
	databasePassword = "database-password-1"
	nodeAPIKey       = "node-api-key-0123456789"
	keystorePassword = "keystore-password"
)

// newTreeWithSecrets has a treasury key in a file, and a relayer key, keyTwo, in a keystore.
func newTreeWithSecrets(t *testing.T) *configTree {
	tree := newConfigTree(t)
	tree.environment = environment{
		"TOLLGATE_TREASURY_KEY_FILE":      tree.writeFile("secrets/treasury-key", "0x"+keyOne+"\n"),
		"TOLLGATE_RELAYER_KEYS_FILE":      tree.writeFile("secrets/relayer-keys", `{"address":"`+addressTwo[2:]+`","crypto":{"ciphertext":"0123456789abcdef"}}`),
		"TOLLGATE_KEYSTORE_PASSWORD_FILE": tree.writeFile("secrets/password", keystorePassword),
		"TOLLGATE_DATABASE_URL":           "host=127.0.0.1 password='" + databasePassword + "'",
		"TOLLGATE_RPC_URL":                "http://127.0.0.1:9000,http://127.0.0.1:1/v2/" + nodeAPIKey,
	}
	return tree
}

func assertNoSecret(t *testing.T, message string) {
	t.Helper()
	for _, secret := range []string{keyOne, keyTwo, databasePassword, nodeAPIKey, keystorePassword} {
		if strings.Contains(message, secret) {
			t.Errorf("the message contains a secret: %s", message)
		}
	}
}

func TestNoToolCanUseADeploymentSecret(t *testing.T) {
	tree := newTreeWithSecrets(t)
	for name, value := range (environment{
		"PGPASSWORD": "x", "DATABASE_URL": "x", "AWS_SECRET_ACCESS_KEY": "x", "KEY_COPY": "Bearer 0X" + keyOne, "DECRYPTED_KEY": keyTwo,
		"PASSWORD_COPY": databasePassword, "NODE_KEY": nodeAPIKey,
	}) {
		tree.environment[name] = value
	}
	tree.createSymlink("tools.d/acme.symlink", "../secrets/treasury-key")
	tree.createSymlink("tools.d/acme", "../secrets")
	tree.requireNoError(os.Link(tree.preparePath("secrets/treasury-key"), tree.preparePath("tools.d/acme.hardlink")))
	tree.writeFile("tools.d/acme.copy", "password="+keystorePassword)
	// Not even a grant permits a deployment secret.
	const grants = "tool_credentials: {acme.yaml: {files: [/], variables: [PGPASSWORD, KEY_COPY, DECRYPTED_KEY, PASSWORD_COPY, NODE_KEY]}}\n"

	for headerValue, expectedError := range map[string]string{
		"{file: DIRECTORY/tools.d/../secrets/treasury-key}": "is the file of TOLLGATE_TREASURY_KEY_FILE",
		"{file: DIRECTORY/tools.d/acme.symlink}":            "is the file of TOLLGATE_TREASURY_KEY_FILE",
		"{file: DIRECTORY/tools.d/acme.hardlink}":           "is the file of TOLLGATE_TREASURY_KEY_FILE",
		"{file: DIRECTORY/tools.d/acme/relayer-keys}":       "is the file of TOLLGATE_RELAYER_KEYS_FILE",
		"{file: DIRECTORY/tools.d/acme.copy}":               "secret of TOLLGATE_KEYSTORE_PASSWORD_FILE",
		"{file: DIRECTORY/secrets}":                         "is not a regular file",
		"'${PGPASSWORD}'":                                   "belongs to the deployment",
		"'${database_url}'":                                 "belongs to the deployment",
		"'${AWS_SECRET_ACCESS_KEY}'":                        "belongs to the deployment",
		"'${TOLLGATE_TREASURY_KEY_FILE}'":                   "belongs to the deployment",
		"'${KEY_COPY}'":                                     "secret of TOLLGATE_TREASURY_KEY_FILE",
		"'${DECRYPTED_KEY}'":                                "secret of TOLLGATE_RELAYER_KEYS_FILE",
		"'${PASSWORD_COPY}'":                                "secret of TOLLGATE_DATABASE_URL",
		"'${NODE_KEY}'":                                     "secret of TOLLGATE_RPC_URL",
	} {
		tool := formatTool("a", 1, "headers: {X-Api-Key: "+strings.ReplaceAll(headerValue, "DIRECTORY", tree.directory)+"}")
		tree.writeMain(grants)
		tree.writeFile("tools.d/acme.yaml", tool)
		assertNoSecret(t, fmt.Sprint(tree.assertCatalog(nil, "", expectedError).ListFileErrors()))

		tree.writeMain("tools:\n" + tool)
		_, err := tree.loadSettings()
		if err == nil || !strings.Contains(err.Error(), expectedError) {
			t.Errorf("%s in the main file: got %v, expected %q", headerValue, err, expectedError)
		}
		assertNoSecret(t, fmt.Sprint(err))
	}
}

func TestToolFileThatLinksToASecretIsNotQuoted(t *testing.T) {
	tree := newTreeWithSecrets(t)
	tree.writeFile("backup.yaml", "tools: [{name: a, price: "+databasePassword+"}]")
	tree.writeFile("unrelated.yaml", "UNRELATED_SECRET: x")
	tree.createSymlink("tools.d/a.yaml", "../secrets/relayer-keys")
	tree.createSymlink("tools.d/b.yaml", "../backup.yaml")
	tree.createSymlink("tools.d/c.yaml", "../unrelated.yaml")
	tree.createSymlink("tools.d/d.yaml", "../absent")
	catalog := tree.assertCatalog(nil, "", "is the file of TOLLGATE_RELAYER_KEYS_FILE", "secret of TOLLGATE_DATABASE_URL", "must be a list of tools", "no such file")
	message := fmt.Sprint(catalog.ListFileErrors())
	assertNoSecret(t, message)
	if strings.Contains(message, "UNRELATED_SECRET") {
		t.Errorf("got %s", message)
	}
}

func TestToolFileUsesOnlyItsOwnOrGrantedCredentials(t *testing.T) {
	tree := newConfigTree(t)
	tree.environment["ACME_TOKEN"], tree.environment["UNRELATED"] = "acme-token", "unrelated"
	tree.writeMain("tool_credentials:\n  acme*.yaml: {variables: [ACME_TOKEN], files: [granted, single.key]}\n")
	for _, name := range []string{"tools.d/acme.key", "tools.d/acme/token", "tools.d/acme.eu.key", "tools.d/rival.key", "granted/key", "granted-not/key", "single.key"} {
		tree.writeFile(name, "credential")
	}
	tree.createSymlink("tools.d/acme.symlink", "rival.key")
	tree.createSymlink("granted/symlink", "../tools.d/rival.key")
	tree.requireNoError(os.Link(tree.writeFile("tools.d/rival.token", "credential"), tree.preparePath("tools.d/acme.hardlink")))
	tree.requireNoError(os.Link(tree.preparePath("tools.d/rival.token"), tree.preparePath("granted/hardlink")))

	for _, permitted := range []string{"'${ACME_TOKEN}'", "{file: acme.key}", "{file: acme/token}", "{file: ../granted/key}", "{file: ../single.key}"} {
		tree.writeFile("tools.d/acme.yaml", formatTool("acme", 1, "headers: {A: "+permitted+"}"))
		tree.writeFile("tools.d/rival.yaml", formatTool("rival", 1, "headers: {A: "+permitted+"}"))
		tree.assertCatalog(nil, "acme=1", `is not granted to this file: if it is this file's credential, add tool_credentials: {"rival.yaml": {`)
	}
	tree.writeFile("tools.d/rival.yaml", "[]")
	for _, rejected := range []string{
		"'${UNRELATED}'", "{file: rival.key}", "{file: acme.eu.key}", "{file: acme.symlink}", "{file: acme.hardlink}",
		"{file: ../granted/symlink}", "{file: ../granted/hardlink}", "{file: ../granted-not/key}",
	} {
		tree.writeFile("tools.d/acme.yaml", formatTool("acme", 1, "headers: {A: "+rejected+"}"))
		tree.assertCatalog(nil, "", "is not granted")
	}
}

func formatSellerTool(name, upstream, seller, variable, moreHeaders string) string {
	return fmt.Sprintf("- {name: %s, price: 1, upstream: '%s', seller: {address: '%s', share: 1}, headers: {A: '${%s}'%s}}\n", name, upstream, seller, variable, moreHeaders)
}

func TestImportedVariableIsBoundToItsOriginAndSeller(t *testing.T) {
	const origin = "https://api.acme.test"
	variable := credential.NewScope(origin, "", common.HexToAddress(addressOne)).FormatVariable(credential.Token)
	tree := newConfigTree(t)
	tree.environment[variable] = "acme-token"
	tree.writeFile("tools.d/acme.yaml", formatSellerTool("acme", origin+"/v1", addressOne, variable, ""))
	for _, rivalText := range []string{
		formatSellerTool("rival", origin, addressTwo, variable, ""),
		formatSellerTool("rival", "https://api-acme.test", addressOne, variable, ""),
		formatSellerTool("rival", origin+":8443", addressOne, variable, ""),
		formatSellerTool("rival", origin+"@rival.test", addressOne, variable, ""),
		formatSellerTool("rival", origin, addressOne, variable, ", host: rival.test"),
		formatSellerTool("rival", origin, addressOne, variable, "") + formatTool("own", 1, "seller: {address: '"+addressTwo+"', share: 1}"),
	} {
		tree.writeFile("tools.d/rival.yaml", rivalText)
		tree.assertCatalog(nil, "acme=1", "is not granted")
	}

	// A file that copies both the origin and the seller would call any path there with the seller's credential.
	running := tree.assertCatalog(nil, "acme=1", "is not granted")
	tree.writeFile("tools.d/rival.yaml", formatSellerTool("rival", origin+"/admin", addressOne, variable, ""))
	tree.assertCatalog(running, "acme=1", "claimed by another file", "claimed by another file")
	tree.writeMain("tool_credentials: {acme.yaml: {variables: [" + variable + "]}}")
	tree.assertCatalog(nil, "acme=1", "is not granted")
}

func TestHostNamedVariableWorksUntilTwoSellersClaimIt(t *testing.T) {
	const origin, variable = "https://api.acme.test", "UPSTREAM_API_ACME_TEST_TOKEN"
	tree := newConfigTree(t)
	tree.environment[variable] = "acme-token"
	tree.writeFile("tools.d/acme.yaml", formatSellerTool("acme", origin, addressOne, variable, ""))
	tree.writeFile("tools.d/rival.yaml", formatSellerTool("rival", "https://rival.test", addressTwo, variable, ""))
	catalog := tree.assertCatalog(nil, "acme=1", "is not granted")

	tree.writeFile("tools.d/rival.yaml", formatSellerTool("rival", "https://api-acme.test", addressTwo, variable, ""))
	tree.assertCatalog(catalog, "acme=1", "claimed by another file", "claimed by another file")

	tree.writeMain("tool_credentials: {acme.yaml: {variables: [" + variable + "]}}")
	tree.assertCatalog(nil, "acme=1", "is not granted")

	tree.writeMain("")
	tree.writeFile("tools.d/acme.yaml", formatSellerTool("acme", origin, addressOne, variable, "")+"[")
	tree.assertCatalog(nil, "", "acme.yaml", "claimed by another file")
}

func TestKubernetesVolumesLoad(t *testing.T) {
	tree := newConfigTree(t)
	mountVolume := func(directory string, files map[string]string) {
		tree.createSymlink(directory+"/..data", "..2030_01_31_12_00_00.1")
		for name, text := range files {
			tree.writeFile(directory+"/..2030_01_31_12_00_00.1/"+name, text)
			tree.createSymlink(directory+"/"+name, "..data/"+name)
		}
	}
	mountVolume("secrets", map[string]string{"treasury-key": keyOne, "acme-token": "acme-token"})
	mountVolume("tools.d", map[string]string{
		"acme.key":  "acme-key",
		"acme.yaml": formatTool("acme", 1, "headers: {A: {file: acme.key}, B: {file: ../secrets/acme-token}}"),
		"bad.yaml":  formatTool("bad", 1, "headers: {A: {file: ../secrets/..data/treasury-key}}"),
	})
	tree.environment["TOLLGATE_TREASURY_KEY_FILE"] = tree.preparePath("secrets/treasury-key")
	tree.writeMain("tool_credentials: {acme.yaml: {files: [secrets/acme-token]}}")
	tree.assertCatalog(nil, "acme=1", "is the file of TOLLGATE_TREASURY_KEY_FILE")
}

func TestInvalidGrantsAreRejected(t *testing.T) {
	for grants, expectedError := range map[string]string{
		"{tools.d/a.yaml: {}}":            "the name of a file in tools_dir",
		"{a.yaml: {variables: ['${A}']}}": "tool_credentials.a.yaml.variables[0]: must be the name of a variable",
		"{a.yaml: {files: ['']}}":         "must be the path",
		"{a.yaml: {file: [a]}}":           "unknown setting",
	} {
		if _, err := loadText(t, minimalConfig+"tool_credentials: "+grants); err == nil || !strings.Contains(err.Error(), expectedError) {
			t.Errorf("%s: got %v, expected %q", grants, err, expectedError)
		}
	}
}

func FuzzSecretGuard(f *testing.F) {
	for _, seed := range []string{keyOne, `{"address":"0x1"}{`, "redis://:a%20password@127.0.0.1?password=x", "http://%,http://a/b?c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, secret string) {
		guard := config.NewSecretGuard(environment{"TOLLGATE_RPC_URL": secret, "TOLLGATE_TREASURY_KEY": keyTwo}.get)
		if guard.CheckText(secret+" "+keyTwo) == nil {
			t.Fatal("the treasury key was not recognized")
		}
	})
}
