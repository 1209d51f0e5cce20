package httpapi

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/tools/membudget"
)

func newObjectWithFields(count int) string {
	fields := make([]string, count)
	for index := range fields {
		fields[index] = fmt.Sprintf(`"%d":null`, index)
	}
	return "{" + strings.Join(fields, ",") + "}"
}

func readCreateKeyRequest(body string) (*createKeyRequest, error) {
	reservation := membudget.New(1<<28).NewReservation(netip.Addr{}, nil)
	defer reservation.Release()
	request := httptest.NewRequestWithContext(membudget.WithReservation(context.Background(), reservation), http.MethodPost, "/", strings.NewReader(body))
	c := echo.New().NewContext(request, httptest.NewRecorder())
	return readStrictObject[createKeyRequest](c, bodyReader{maxBytes: 1 << 20})
}

func TestReadStrictObjectNamesTheInvalidField(t *testing.T) {
	for body, expected := range map[string]string{
		``:     "",
		`null`: "",
		`{"name":null,"max_spend":null,"a":null}`: "",
		newObjectWithFields(maxFieldCount):        "",
		newObjectWithFields(maxFieldCount + 1):    "Invalid body: it has more than 256 fields",
		`[]`:                                      "Invalid body: it is not a JSON object",
		`{"name":"a"} x`:                          "Invalid body: it is not a JSON object",
		`{"a":[1,}`:                               "Invalid body: it is not a JSON object",
		`{"Max_Spend":"1"}`:                       "Unknown field: Max_Spend",
		`{"name":7}`:                              "Invalid name: it must be a string",
		`{"name":" "}`:                            "Invalid name: it must be 1 to 200 characters on one line",
		`{"max_spend":"-1"}`:                      "Invalid max_spend: ",
		`{"daily_limit":{}}`:                      "Invalid daily_limit: ",
		`{"expires_at":"2001-01-01T00:00:00Z"}`:   "Invalid expires_at: it must be a time in the future",
		`{"allowed_tools":["a",1]}`:               "Invalid allowed_tools: it must be a list of at most 1000 tool names",
	} {
		_, err := readCreateKeyRequest(body)
		if (err == nil) != (expected == "") || err != nil && !strings.HasPrefix(err.Error(), expected) {
			t.Errorf("%.60s: error is %v, expected %q", body, err, expected)
		}
	}
}

// An empty list allows no tool and a zero limit allows no spending, so neither may decode as an absent field.
func TestReadStrictObjectKeepsEmptyLimits(t *testing.T) {
	request, err := readCreateKeyRequest(`{"allowed_tools":[],"max_spend":0,"daily_limit":1,"daily_limit":0.1}`)
	if err != nil {
		t.Fatal(err)
	}
	if *request.AllowedTools == nil || *request.MaxSpend != 0 || *request.DailyLimit != 100_000 {
		t.Errorf("allowed_tools = %#v, max_spend = %d, daily_limit = %d", *request.AllowedTools, *request.MaxSpend, *request.DailyLimit)
	}
}
