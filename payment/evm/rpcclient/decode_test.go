package rpcclient

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/core/types"
)

func TestLogDecodingMatchesGoEthereum(t *testing.T) {
	hash := `"0x` + strings.Repeat("aB", 32) + `"`
	fields := map[string]string{
		"address": `"0x` + strings.Repeat("c1", 20) + `"`, "topics": `[` + hash + `]`, "data": `"0x01"`, "transactionHash": hash,
		"blockNumber": `"0x10"`, "logIndex": `"0x2"`, "removed": "true", "blockHash": hash, "rollupSpecificField": "{}",
	}
	formatLog := func(logs []*types.Log, err error) string {
		if err != nil {
			return "an error"
		}
		log := logs[0]
		return fmt.Sprint(log.Address, log.Topics, string(log.Data), log.TxHash, log.BlockNumber, log.Index, log.Removed)
	}
	for changed, defaultValue := range fields {
		for _, value := range []string{defaultValue, "null", ""} {
			var members []string
			for name, text := range fields {
				if name == changed {
					text = value
				}
				if text != "" {
					members = append(members, `"`+name+`":`+text)
				}
			}
			text := []byte(`[{` + strings.Join(members, ",") + `}]`)
			var actualLogs Logs
			var expectedLogs []*types.Log
			actualErr, expectedErr := json.Unmarshal(text, &actualLogs), json.Unmarshal(text, &expectedLogs)
			if actual, expected := formatLog(actualLogs, actualErr), formatLog(expectedLogs, expectedErr); actual != expected {
				t.Errorf("with %s as %q: got %s, expected %s", changed, value, actual, expected)
			}
		}
	}
}
