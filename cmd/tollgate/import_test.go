package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest/subprocess"
	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/credential"
)

const shopDocument = "../../tools/openapi/testdata/shop.yaml"

func runImport(t *testing.T, args ...string) (stdout, stderr string, err error) {
	var out, messages bytes.Buffer
	command := subprocess.NewCommand(t, nil, append([]string{"import"}, args...)...)
	command.Stdout, command.Stderr = &out, &messages
	err = command.Run()
	return out.String(), messages.String(), err
}

func TestImportedToolsCallTheirAPI(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, strings.Join(strings.Fields(fmt.Sprintln(r.Method, r.RequestURI, r.Header.Get("Authorization"), r.Header.Get("Content-Type"), string(body))), " "))
	}))
	defer api.Close()
	entries, messages, err := runImport(t, gatewaytest.Must(filepath.Abs(shopDocument))(t), "--price", "0.01", "--base-url", api.URL,
		"--seller", "0x"+strings.Repeat("1", 40), "--share", "0.85", "--include-unsafe")
	if err != nil {
		t.Fatal(err, messages)
	}
	scope := credential.NewScope(api.URL, "", common.HexToAddress(strings.Repeat("1", 40)))
	assertContains(t, messages, `"DELETE /items/{id}": its required header parameter "If-Match"`, `"POST /upload": its body is "multipart/form-data"`,
		`import.go#/a": only files in`, `a.yaml#/a": only files in`, "leads back to itself", "set "+scope.FormatVariable(credential.Token),
		"the example of save_item is left out", "5 imported, 5 skipped")

	directory := t.TempDir()
	path := filepath.Join(t.TempDir(), "tollgate.yaml")
	gatewaytest.RequireNoError(t, os.WriteFile(path, []byte("network: base\ntools_dir: "+directory), 0o600))
	gatewaytest.RequireNoError(t, os.WriteFile(filepath.Join(directory, "shop.yaml"), []byte(entries), 0o600))
	environment := map[string]string{scope.FormatVariable(credential.Token): "token", scope.FormatVariable(credential.Key): "key", "HOME": "SECRET"}
	settings := gatewaytest.Must(config.Load(path, func(name string) string { return environment[name] }))(t)
	catalog := gatewaytest.Must(tools.NewCatalog(settings.Tools))(t)
	get := settings.Tools[0]
	gatewaytest.AssertEqual(t, "the description", get.Description, "Costs ${HOME}: \"quoted\" \\ # é\t\x01\n\nTwo\nlines")
	gatewaytest.AssertEqual(t, "the terms", fmt.Sprint(get.Price, " ", get.Seller.Share), "0.01 0.85")
	gatewaytest.AssertEqual(t, "the example", string(get.ExampleOutput), `{"at":"2020-01-01","price":1.10}`)

	for _, c := range [][3]string{
		{"get_items_id", `{"id":9223372036854775807,"id_query":"a&b","tags":["1","b"],"filter":{"n":1}}`,
			"GET /v1/items/9223372036854775807?id=a%26b&tags=1%2Cb&filter%5Bn%5D=1 Bearer token"},
		{"get_items_id", `{"id":9223372036854775808}`, "Invalid argument id: must be at most 9223372036854775807"},
		{"save_item", `{"id":1,"name":"a","size":null,"parent":{"name":"b","parent":null}}`,
			`PUT /v1/items/1 Bearer token application/json {"name":"a","size":null,"parent":{"name":"b","parent":null}}`},
		{"save_item", `{"id":1}`, "Missing required argument: name"},
		{"save_item", `{"id":1,"name":"a","parent":{"name":2}}`, "Invalid argument parent: matches none of the forms that the schema allows"},
		{"save_item_2", `{"id":1,"body":{"id":"x"}}`, `PATCH /v1/items/1 Bearer token application/merge-patch+json {"id":"x"}`},
		{"addPet", `{"body":{"kind":"Cat","lives":9}}`, `POST /v1/pets application/json {"kind":"Cat","lives":9}`},
		{"pay", `{"HOME":"h","amount":1.50,"note":null}`, "POST /v1/pay/%24h?%24%7BHOME%7D=key application/x-www-form-urlencoded amount=1.50"},
		{"pay", `{"HOME":"h","amount":0}`, "Invalid argument amount: must be above 0"},
	} {
		tool, found := catalog.Find(tools.Name(c[0]))
		gatewaytest.AssertEqual(t, "found "+c[0], found, true)
		job, err := tool.PrepareJob(context.Background(), []byte(c[1]))
		actual := fmt.Sprint(err)
		if err == nil {
			output, _ := job.Run(t.Context(), tools.Caller{})
			actual = string(output.Body)
		}
		gatewaytest.AssertEqual(t, c[1], actual, c[2])
	}
}

func TestImportOptions(t *testing.T) {
	document, output := gatewaytest.Must(filepath.Abs(shopDocument))(t), filepath.Join(t.TempDir(), "shop.yaml")
	_, messages, _ := runImport(t, document, "--price", "free")
	assertContains(t, messages, "give one with --base-url", "no operation could be imported")

	args := []string{document, "--price", "1", "--base-url", "${SHOP}/v2", "--only", "^DELETE", "--prefix", "shop.", "--output", output,
		"--header", "if-match: a, b", "--header", "Authorization: ${MINE}"}
	_, messages, _ = runImport(t, args...)
	assertContains(t, messages, `left out "DELETE /items/{id}": destructive`, "--include-unsafe", "no operation could be imported")
	args = append(args, "--include-unsafe")
	_, messages, _ = runImport(t, args...)
	assertContains(t, messages, `included "DELETE /items/{id}"`, "tool_credentials", "1 imported, 0 skipped, 1 unsafe included")
	assertContains(t, string(gatewaytest.Must(os.ReadFile(output))(t)), `"shop.delete_items_id"`, `"${SHOP}/v2/items/{id}"`, `{"Authorization": "${MINE}", "If-Match": "a, b"}`)
	_, messages, _ = runImport(t, args...)
	assertContains(t, messages, "file exists")
}
