package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/contracts/devchain"
)

func TestInvalidToolFilesAffectOnlyTheirOwnTools(t *testing.T) {
	t.Parallel()
	const adminToken = "an-admin-token-that-is-long-enough"
	o := &operatorEnv{upstream: gatewaytest.NewUpstream(t), dir: t.TempDir()}
	o.Deployment, o.chain = startDeployment(t, devchain.Options{})
	o.config = filepath.Join(o.dir, "tollgate.yaml")
	listener := gatewaytest.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	adminAddress := listener.Addr().String()
	gatewaytest.RequireNoError(t, os.Mkdir(filepath.Join(o.dir, "tools"), 0o700))
	const tool = "- {name: %s, price: '0.01', upstream: %q, headers: {X-Api-Key: %s}}\n"
	o.writeFile(t, "tollgate.yaml", "network: base-sepolia\nlisten: 127.0.0.1:0\nadmin_listen: %s\ntools_dir: tools\n"+
		"tool_credentials: {unset.yaml: {variables: [UNSET_TOKEN]}}\n", adminAddress)
	o.writeFile(t, "treasury-key", "%s", subprocess.FormatKey(o.Secrets.TreasuryKey))
	o.writeFile(t, "tools/leak.yaml", tool, "leak", o.upstream.URL, "{file: ../treasury-key}")
	o.writeFile(t, "tools/unset.yaml", tool, "unset", o.upstream.URL, "'${UNSET_TOKEN}'")
	env := slices.Concat(o.Env(), []string{
		"TOLLGATE_ADMIN_TOKEN=" + adminToken, "TOLLGATE_TREASURY_KEY=", "TOLLGATE_TREASURY_KEY_FILE=" + filepath.Join(o.dir, "treasury-key"),
	})
	gatewaytest.RequireNoError(t, listener.Close())
	o.server = subprocess.Start(t, subprocess.NewCommand(t, env, "serve", "--config", o.config))
	o.url = o.server.WaitForOutput(`"msg":"listening","url":"([^"]+)"`)
	gatewaytest.WaitUntil(t, "the gateway is ready", func() bool {
		return o.sendRequest(t, http.DefaultClient, http.MethodGet, "/readyz", "").status == http.StatusOK
	})
	getAdmin := func(path string) string {
		request := gatewaytest.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+adminAddress+path, nil))(t)
		request.Header.Set("Authorization", "Bearer "+adminToken)
		response, err := http.DefaultClient.Do(request)
		gatewaytest.RequireNoError(t, err)
		defer response.Body.Close()
		return string(gatewaytest.Must(io.ReadAll(response.Body))(t))
	}
	reloadUntil := func(message string) {
		previousCount := strings.Count(o.server.Log(), message)
		o.server.Signal(syscall.SIGHUP)
		gatewaytest.WaitUntil(t, "the gateway logs "+message, func() bool { return strings.Count(o.server.Log(), message) > previousCount })
	}
	assertInvalidFileCount := func(expected int) {
		t.Helper()
		assertContains(t, getAdmin("/metrics"), fmt.Sprintf("\ntollgate_invalid_tool_files %d\n", expected))
	}
	wallet := newFundedWallet(t, o.chain)
	causes := []string{"leak.yaml:1: [0].headers.X-Api-Key.file: is the file of TOLLGATE_TREASURY_KEY_FILE", "variable UNSET_TOKEN is not set"}

	gatewaytest.AssertEqual(t, "status of a tool that names the treasury key", o.callPaidTool(t, wallet, "leak", "{}").status, http.StatusNotFound)
	for _, path := range []string{"/", "/v1/tools/list", "/openapi.json", "/llms.txt"} {
		gatewaytest.AssertEqual(t, "status of "+path+" with no tools", o.sendRequest(t, http.DefaultClient, http.MethodGet, path, "").status, http.StatusOK)
	}
	assertInvalidFileCount(2)
	assertContains(t, getAdmin("/api/overview"), "Errors in 2 tool files")
	assertContains(t, getAdmin("/api/tools"), causes...)
	assertContains(t, o.server.Log(), causes...)
	assertContains(t, subprocess.Run(t, subprocess.NewCommand(t, env, "doctor", "--config", o.config), 1).Stdout(), causes...)

	o.writeFile(t, "tools/good.yaml", tool, "good", o.upstream.URL, "literal")
	reloadUntil(`"reloaded"`)
	o.writeFile(t, "tools/good.yaml", "[")
	reloadUntil(`"reloaded"`)
	gatewaytest.AssertEqual(t, "status of the last valid version", o.callPaidTool(t, wallet, "good", "{}").status, http.StatusOK)
	assertInvalidFileCount(3)
	assertContains(t, getAdmin("/api/tools"), `"retained_tools":1`)
	o.runReadOnlyCommand(t, "refunds")
	assertContains(t, o.runAction(t, "pause", "good"), "Done.")

	for _, name := range []string{"leak", "unset", "good"} {
		o.writeFile(t, "tools/"+name+".yaml", tool, name, o.upstream.URL, "literal")
	}
	reloadUntil(`"reloaded"`)
	assertInvalidFileCount(0)
	gatewaytest.AssertEqual(t, "the treasury key is in the log", strings.Contains(o.server.Log(), subprocess.FormatKey(o.Secrets.TreasuryKey)), false)
}

func TestImportDoesNotCopyADeploymentSecret(t *testing.T) {
	const token = "an-admin-token-that-is-long-enough"
	directory := t.TempDir()
	document := filepath.Join(directory, "api.yaml")
	gatewaytest.RequireNoError(t, os.WriteFile(filepath.Join(directory, "values.yaml"), []byte("admin: {default: "+token+"}"), 0o600))
	gatewaytest.RequireNoError(t, os.WriteFile(document, []byte("openapi: 3.1.0\nservers: [{url: 'http://127.0.0.1:1'}]\n"+
		"paths: {/a: {get: {parameters: [{name: q, in: query, schema: {$ref: 'values.yaml#/admin'}}]}}}"), 0o600))
	result := subprocess.Run(t, subprocess.NewCommand(t, []string{"TOLLGATE_ADMIN_TOKEN=" + token}, "import", document, "--price", "1"), 1)
	assertContains(t, result.Log(), "contains the deployment secret of TOLLGATE_ADMIN_TOKEN")
	gatewaytest.AssertEqual(t, "the token is in the output", strings.Contains(result.Stdout()+result.Log(), token), false)
}
