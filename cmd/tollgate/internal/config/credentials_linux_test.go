package config_test

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
)

func TestNoToolCanReadProcessFilesOrPipes(t *testing.T) {
	tree := newTreeWithSecrets(t)
	tree.writeMain("tool_credentials: {acme.yaml: {files: [/]}}")
	tree.createSymlink("tools.d/acme.environ", "/proc/self/environ")
	tree.requireNoError(syscall.Mkfifo(tree.preparePath("tools.d/acme.pipe"), 0o600))
	for path, expectedError := range map[string]string{
		"/proc/self/environ": "is under /proc",
		"acme.environ":       "is under /proc",
		"acme.pipe":          "is not a regular file",
		"/proc/self/root" + tree.preparePath("secrets/treasury-key"): "is the file of TOLLGATE_TREASURY_KEY_FILE",
	} {
		tree.writeFile("tools.d/acme.yaml", formatTool("a", 1, "headers: {A: {file: "+path+"}}"))
		tree.assertCatalog(nil, "", expectedError)
	}
}

func TestLoadingToolsDoesNotConsumeASecretInAPipe(t *testing.T) {
	tree := newConfigTree(t)
	tree.writeFile("tools.d/a.yaml", formatTool("a", 1))
	reader, writer, err := os.Pipe()
	tree.requireNoError(err)
	defer func() { tree.requireNoError(reader.Close()) }()
	_, err = writer.WriteString(keyOne)
	tree.requireNoError(errors.Join(err, writer.Close()))
	tree.environment["TOLLGATE_WALLET_KEY_FILE"] = fmt.Sprint("/dev/fd/", reader.Fd())

	tree.assertCatalog(nil, "a=1")
	_, err = config.LoadWalletKey(tree.environment.get)
	tree.requireNoError(err)
}
