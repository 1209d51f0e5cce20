package httpapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/mcpserver"
	"github.com/tollgate/tollgate/tools"
)

// parseEnvelope decodes the body of /v1/tools/call. It fails only if the body names no tool.
// An unknown field goes to Call.RequestErrors, so that an unpaid request still gets its challenge.
func parseEnvelope(body []byte) (gateway.Call, error) {
	body = trimByteOrderMark(body)
	object, err := decodeObject[struct {
		ToolName  valueSpan `json:"tool_name"`
		Arguments valueSpan `json:"arguments"`
	}](body)
	if err != nil {
		return gateway.Call{}, err
	}
	call := gateway.Call{Arguments: object.Known.Arguments.slice(body)}
	if json.Unmarshal(object.Known.ToolName.slice(body), &call.Tool) != nil || call.Tool == "" {
		return gateway.Call{}, errors.New("tool_name is missing or not a string")
	}
	// A misspelled "arguments" must not buy a call without arguments.
	if len(object.Unknown) > 0 {
		name := fmt.Sprintf("%.64s", slices.Min(slices.Collect(maps.Keys(object.Unknown))))
		call.RequestErrors = tools.ValidationErrors{{Loc: []any{"body", name}, Msg: "Only tool_name and arguments belong here", Type: "extra_forbidden"}}
	}
	return call, nil
}

// estimateEnvelopeBytes returns the memory that wrapOutput takes: the encoder's buffer, and the copy that it returns.
func estimateEnvelopeBytes(output audit.Result) int64 {
	return 2 * mcpserver.EstimateEncodedBytes(output.Body)
}

type outputEnvelope struct {
	Tool   tools.Name `json:"tool_name"`
	Result any        `json:"result"`
	// ContentType and Encoding describe output that is not JSON, whose Result is a string.
	ContentType string `json:"content_type,omitempty"`
	Encoding    string `json:"encoding,omitempty"`
}

// wrapOutput returns the response body of /v1/tools/call.
func wrapOutput(tool tools.Name, output audit.Result) ([]byte, error) {
	switch tools.ClassifyOutput(output.ContentType, output.Body) {
	case tools.FormatEmpty:
		return json.Marshal(outputEnvelope{Tool: tool})
	case tools.FormatBinary:
		return json.Marshal(outputEnvelope{Tool: tool, Result: output.Body, ContentType: output.ContentType, Encoding: "base64"})
	case tools.FormatJSON:
		// JSON at the encoder's depth limit does not fit in the envelope, and is sent as text.
		if wrapped, err := json.Marshal(outputEnvelope{Tool: tool, Result: json.RawMessage(output.Body)}); err == nil {
			return wrapped, nil
		}
	}
	return json.Marshal(outputEnvelope{Tool: tool, Result: string(output.Body), ContentType: output.ContentType})
}
