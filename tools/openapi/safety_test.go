package openapi_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/openapi"
)

// importFiles writes the files into one directory and imports api.yaml.
func importFiles(t *testing.T, options openapi.Options, files map[string]string) openapi.Result {
	t.Helper()
	directory := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	options.MaxBytes = 1 << 20
	result, err := openapi.Import(filepath.Join(directory, "api.yaml"), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestUnsafeOperationsAreOmittedByDefault(t *testing.T) {
	for _, c := range []struct{ method, path, fields, expectedReason string }{
		{"delete", "/files", "", "destructive"},
		{"post", "/files/batchDelete", "", "destructive"},
		{"post", "/jobs:cancel", "", "destructive"},
		{"post", "/rpc", "operationId: PurgeQueue", "destructive"},
		{"get", "/files/delete", "", "destructive"},
		{"post", "/organization/admin_api_keys", "", "administrative"},
		{"get", "/v1/organization/costs", "", "administrative"},
		{"get", "/v1/apiKeys", "", "administrative"},
		{"get", "/v1/list", "operationId: listAPIKeys", "administrative"},
		{"put", "/users/me", "", "administrative"},
		{"get", "/stats", "tags: [Admin]", "administrative"},
		{"get", "/stats", "x-internal: true", "administrative"},
		{"get", "/stats", "security: [{token: ['admin:org']}]", "administrative"},
		{"get", "/stats", "security: [{token: ['admin:org']}, {token: [read]}]", ""},
		{"post", "/chat/completions", "description: Does not delete anything", ""},
		{"post", "/messages/count_tokens", "", ""},
		{"get", "/users", "", ""},
		{"get", "/weather/archive", "operationId: getDropRate", ""},
		{"post", "/badminton/keywords", "", ""},
		{"put", "/documents", "", ""},
	} {
		files := map[string]string{"api.yaml": documentHeader + "components: {securitySchemes: {token: {type: oauth2}}}\n" +
			fmt.Sprintf("paths: {%q: {%s: {%s}}}", c.path, c.method, c.fields)}
		result := importFiles(t, openapi.Options{}, files)
		if c.expectedReason == "" {
			if result.Tools != 1 || len(result.Unsafe) != 0 {
				t.Errorf("%+v: got %d tools, unsafe %q; expected one tool", c, result.Tools, result.Unsafe)
			}
			continue
		}
		expectedLine := fmt.Sprintf(`"%s %s": %s`, strings.ToUpper(c.method), c.path, c.expectedReason)
		if string(result.YAML) != "tools:\n" || len(result.Unsafe) != 1 || !strings.HasPrefix(result.Unsafe[0], expectedLine) {
			t.Errorf("%+v: got %s, unsafe %q", c, result.YAML, result.Unsafe)
		}
		included := importFiles(t, openapi.Options{IncludeUnsafe: true}, files)
		if included.Tools != 1 || len(included.Unsafe) != 1 || strings.Contains(string(included.YAML), "side_effects: true") == (c.method == "get") {
			t.Errorf("%+v with IncludeUnsafe: got %s, unsafe %q", c, included.YAML, included.Unsafe)
		}
	}
}

func TestEachOriginAndSellerHasItsOwnVariable(t *testing.T) {
	getVariable := func(server string, seller byte) string {
		var options openapi.Options
		if seller != 0 {
			options.Seller = &tools.Seller{Address: common.Address{seller}, Share: decimal.New(1, 0)}
		}
		result := importFiles(t, options, map[string]string{"api.yaml": "openapi: 3.1.0\nservers: [{url: '" + server + "'}]\n" +
			"security: [{token: []}]\ncomponents: {securitySchemes: {token: {type: oauth2}}}\npaths: {/a: {get: {}}}"})
		return regexp.MustCompile(`\$\{(\w+)\}`).FindStringSubmatch(string(result.YAML))[1]
	}
	longHost := "https://" + strings.Repeat("a", 60)
	variables := []string{
		getVariable("https://api.shop.test", 0), getVariable("https://api.shop.test", 1), getVariable("https://api.shop.test", 2),
		getVariable("https://api.shop.test:8443", 0), getVariable("http://api.shop.test", 0), getVariable("https://api-shop.test", 0),
		getVariable(longHost+".one.test", 0), getVariable(longHost+".two.test", 0),
	}
	firstIndexes := map[string]int{}
	for i, variable := range variables {
		if first, repeated := firstIndexes[variable]; repeated {
			t.Errorf("imports %d and %d share %s", first, i, variable)
		}
		firstIndexes[variable] = i
	}
	if same := getVariable("https://API.shop.test:443/v2", 0); same != variables[0] {
		t.Errorf("one origin has the variables %s and %s", variables[0], same)
	}
}

func TestReferencesDoNotReadSecretFiles(t *testing.T) {
	for _, c := range []struct{ name, content, pointer, expectedError string }{
		{"other.yaml", "tools: [{name: a, price: 1, upstream: 'http://127.0.0.1', headers: {description: SECRET}}]", "/tools/0/headers", "a Tollgate configuration"},
		{"key.json", `{"description": "SECRET", "crypto": {"ciphertext": "SECRET"}}`, "", "a keystore"},
		{".private.yaml", "description: SECRET", "", "hidden files"},
		{"token", "SECRET", "", "neither a mapping nor a list"},
		{"password", "a: *SECRET", "", "not valid YAML"},
	} {
		result := importFiles(t, openapi.Options{}, map[string]string{c.name: c.content, "api.yaml": documentHeader +
			"paths: {/a: {get: {parameters: [{name: q, in: query, schema: {$ref: '" + c.name + "#" + c.pointer + "'}}]}}}"})
		output := fmt.Sprint(string(result.YAML), result.Skipped, result.Notes)
		if result.Tools != 0 || !strings.Contains(output, c.expectedError) || strings.Contains(output, "SECRET") {
			t.Errorf("%s: got %s", c.name, output)
		}
	}
}
