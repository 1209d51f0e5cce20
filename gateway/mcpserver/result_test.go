package mcpserver_test

import (
	"encoding/json"
	"testing"

	"github.com/tollgate/tollgate/gateway/mcpserver"
)

func TestOutputContentMatchesItsMediaType(t *testing.T) {
	for _, c := range []struct{ contentType, body, expected string }{
		{"application/json; charset=utf-8", `{"n":1.10}`, `{"content":[{"type":"text","text":"{\"n\":1.10}"}],"structuredContent":{"n":1.10}}`},
		{"application/json", `[1]`, `{"content":[{"type":"text","text":"[1]"}]}`},
		{"application/json", `{cut`, `{"content":[{"type":"text","text":"{cut"}]}`},
		{"text/csv", "a,é", `{"content":[{"type":"text","text":"a,é"}]}`},
		{"image/png", "", `{"content":[{"type":"text","text":""}]}`},
		{"Image/PNG", "\x89PNG", `{"content":[{"type":"image","mimeType":"image/png","data":"iVBORw=="}]}`},
		{"image/svg+xml", "svg", `{"content":[{"type":"text","text":"svg"}]}`},
		{"audio/wav", "RIFF", `{"content":[{"type":"audio","mimeType":"audio/wav","data":"UklGRg=="}]}`},
		{"", "\xff", `{"content":[{"type":"resource","resource":{"uri":"mcp://tool/t","mimeType":"application/octet-stream","blob":"/w=="}}]}`},
	} {
		if actual, err := json.Marshal(mcpserver.NewOutputResult("t", c.contentType, []byte(c.body))); err != nil || string(actual) != c.expected {
			t.Errorf("%s %q: got %s, %v, expected %s", c.contentType, c.body, actual, err, c.expected)
		}
	}
}

func TestListedSchemasAreObjectsThatKeepTheirNumbers(t *testing.T) {
	listing, err := mcpserver.NewListing([]mcpserver.Tool{{Name: "t", InputSchema: []byte(`{"properties":{"a":true,"b":false,"c":{"maximum":9007199254740993}}}`)}})
	if err != nil {
		t.Fatal(err)
	}
	const expected = `{"properties":{"a":{},"b":{"not":{}},"c":{"maximum":9007199254740993}},"type":"object"}`
	if actual, err := json.Marshal(listing[0].InputSchema); err != nil || string(actual) != expected {
		t.Errorf("got %s, %v", actual, err)
	}
	if _, err := mcpserver.NewListing([]mcpserver.Tool{{Name: "t", InputSchema: []byte("null")}}); err == nil {
		t.Error("a null schema was listed")
	}
}
