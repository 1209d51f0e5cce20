package storefront

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tollgate/tollgate/gateway/discovery"
	"github.com/tollgate/tollgate/tools"
)

// command is a copyable snippet on a tool's page.
type command struct{ ID, Title, Note, Text string }

const lineContinuation = " \\\n  "

func buildCommands(site Site, tool *tools.Tool, example json.RawMessage) []command {
	address, body := ShellWord(site.URL+discovery.GetCallPath(tool.Name)), ShellWord(string(example))
	curl := command{"curl", "With curl", "This tool is free, so it needs no key.", "curl " + address + lineContinuation}
	var commands []command
	if tool.Price > 0 {
		commands = append(commands, command{"call", "Pay from a wallet", "Pays from the key in TOLLGATE_WALLET_KEY. Any x402 client works too.",
			"tollgate call " + address + lineContinuation + body + lineContinuation + "--max-price " + tool.Cost()})
		curl.Title, curl.Note = "Pay with an API key", "Draws on a prepaid balance, with no wait for the chain."
		curl.Text += `-H "X-API-Key: $API_KEY"` + lineContinuation
	}
	curl.Text += "-H 'Content-Type: application/json'" + lineContinuation + "-d " + body
	return append(commands, curl,
		command{"mcp", "Connect over MCP", "For a host that pays by x402, or sends an API key.", site.URL + "/mcp"},
		command{"bridge", "Add to any MCP host", "A stdio server that pays from your wallet, up to the budget.",
			"tollgate mcp " + ShellWord(site.URL) + " --budget 1.00"})
}

var shellSafePattern = regexp.MustCompile(`^[A-Za-z0-9_./:-]+$`)

// ShellWord quotes text as a single POSIX shell word.
func ShellWord(text string) string {
	if shellSafePattern.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
