package discovery

import (
	"fmt"
	"strings"
)

const llmsIntroduction = `# Tollgate

> Tools that an agent pays for by the call, in USDC on %[2]s, over x402. No account is needed.

To call a tool, POST its arguments as a JSON object to its URL below.

1. Without a payment the response is 402. The terms are in the PAYMENT-REQUIRED header (x402 v2) and in the body (v1),
   where accepts[0].outputSchema holds the arguments' JSON Schema and an example of the output. Asking costs nothing.
2. Sign the terms with any x402 client, and send the same request with the payment in PAYMENT-SIGNATURE or X-PAYMENT.
3. The response is the tool's output. A failed call is not charged: its payment is refunded, or voided if extra.paymentFlow is
   authorization. After a timeout, send the same request again: it is charged once.
   A random Idempotency-Key of 16 characters or more also covers a response that is lost in transit.

A free tool needs no payment. To pay from a prepaid balance, POST {"agent_name": "…"} to %[1]s/v1/agents/register,
pay {"amount": "1.00"} at %[1]s/v1/billing/deposit, and send the key in X-API-Key.

Every error is a JSON object with "detail":

`

const llmsLinks = `
## Reference

- [OpenAPI](%[1]s/openapi.json): every route, with each tool's schema and price
- [Tool list](%[1]s/v1/tools/list): names, prices and schemas
- [MCP](%[1]s/mcp): the same tools over streamable HTTP, paid by x402 or API key
- [x402 resources](%[1]s/discovery/resources): the terms of each paid tool

## Tools

`

// BuildLLMsText returns /llms.txt.
func (d *Directory) BuildLLMsText(baseURL string) []byte {
	text := fmt.Appendf(nil, llmsIntroduction, baseURL, d.gateway.Network)
	for _, callError := range d.gateway.Errors {
		text = fmt.Appendf(text, "- %d: %s. Retry: %s.\n", callError.Status, callError.When, callError.Retry)
	}
	text = fmt.Appendf(text, llmsLinks, baseURL)
	for _, tool := range d.tools {
		price := "Free."
		if tool.Price > 0 {
			price = "$" + tool.Cost() + " a call."
		}
		// On one line, a seller's text cannot imitate another entry or a heading.
		summary := strings.Join(strings.Fields(price+" "+tool.Description), " ")
		text = fmt.Appendf(text, "- [%s](%s%s): %s\n", tool.Name, baseURL, GetCallPath(tool.Name), summary)
	}
	return text
}
