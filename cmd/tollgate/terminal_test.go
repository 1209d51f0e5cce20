package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

func TestEscapeUnprintablePreservesJSON(t *testing.T) {
	const text = "é\x1b[2J\u009b\u202e\t\n\U000e0041"
	gatewaytest.AssertEqual(t, "text", escapeUnprintable(text+"\x9b"), `é\u001b[2J\u009b\u202e\u0009\u000a\udb40\udc41`+"\uFFFD")
	var decoded string
	gatewaytest.RequireNoError(t, json.Unmarshal([]byte(escapeUnprintable(string(gatewaytest.Must(json.Marshal(text))(t)))), &decoded))
	gatewaytest.AssertEqual(t, "decoded", decoded, text)
}

func TestCSVPrefixesTextCells(t *testing.T) {
	var csvOutput bytes.Buffer
	write, flush := newCSVWriter(&csvOutput)
	gatewaytest.RequireNoError(t, write(audit.ExportedEntry{PostedEntry: audit.PostedEntry{ID: 7, Debit: audit.Unearned, Credit: audit.Revenue, Amount: 999_999_999_000_001},
		Kind: audit.KindCall, Tool: "-a1", Payer: "0x1e5", Transaction: common.Hash{31: 1}}))
	gatewaytest.RequireNoError(t, flush())
	assertContains(t, csvOutput.String(), "\n'7,", ",unearned,revenue,999999999.000001,call,'-a1,'0x1e5,'0x"+strings.Repeat("0", 63)+"1\n")
}
