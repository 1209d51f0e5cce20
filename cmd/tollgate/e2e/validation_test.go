package e2e_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

// buildCostlySchema has a recursive union under "filter", a long enum under "codes" and a pattern with 1,000 live threads under "text".
func buildCostlySchema() json.RawMessage {
	var branches, codes []string
	for _, operator := range []string{"and", "or", "not"} {
		branches = append(branches, fmt.Sprintf(
			`{"type":"object","required":["op","args"],"properties":{"op":{"enum":[%q]},"args":{"type":"array","items":{"$ref":"#/$defs/Filter"}}}}`, operator))
	}
	for code := range 100 {
		codes = append(codes, fmt.Sprint(code))
	}
	return fmt.Appendf(nil, `{"type":"object","$defs":{"Filter":{"anyOf":[%s,{"type":"object","required":["field"]}]}},
		"properties":{"filter":{"$ref":"#/$defs/Filter"},"codes":{"items":{"enum":[%s]}},"text":{"pattern":"[a-z]{1000}!"}}}`,
		strings.Join(branches, ","), strings.Join(codes, ","))
}

func TestCostlyArgumentsAreValidatedWithinTheWorkBudgetBeforePayment(t *testing.T) {
	h := startHarness(t, func(h *gatewaytest.Harness) { h.GetToolDefinition("echo").InputSchema = buildCostlySchema() })
	buildFilter := func(innermost string) string {
		return `{"filter":` + strings.Repeat(`{"op":"not","args":[`, 15) + innermost + strings.Repeat("]}", 15) + "}"
	}
	buildCodes := func(last string) string { return `{"codes":[` + strings.Repeat("99,", 33_000) + last + "]}" }
	sendUnpaid := func(body string) gatewaytest.Response {
		return h.Do(gatewaytest.Request{Path: gatewaytest.EchoToolPath, Body: body, Header: map[string]string{"X-PAYMENT": "x"}})
	}

	for body, expectedDetail := range map[string]string{
		buildFilter("{}"): `[{"loc":["body","filter"],"msg":"matches none of the forms that the schema allows","type":"anyOf"}]`,
		buildCodes("100"): `[{"loc":["body","codes",33000],"msg":"value must be one of 0, 1, 2`,
		`{"text":"` + strings.Repeat("a", 100_000) + `"}`: `[{"loc":["body"],"msg":"validation exceeds the work limit of 4200352 steps (1000000, plus 32 per byte of arguments)","type":"limit_exceeded"}]`,
	} {
		if detail := sendUnpaid(body).AssertStatus(t, 422).Field("detail"); !strings.HasPrefix(detail, expectedDetail) {
			t.Errorf("actual detail %q, expected %q", detail, expectedDetail)
		}
	}
	validBodies := []string{buildFilter(`{"field":"x"}`), buildCodes("0")}
	for _, body := range validBodies {
		sendUnpaid(body).AssertStatus(t, 402)
	}
	h.AssertRunCount(0)

	wallet := h.NewWallet()
	for _, body := range validBodies {
		h.Do(h.NewPaidRequest(wallet, gatewaytest.EchoToolPath, body)).AssertStatus(t, 200)
	}
	h.AssertSpent(wallet, 2*gatewaytest.Price)
}
