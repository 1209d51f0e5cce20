package mcpserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"mime"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tollgate/tollgate/tools"
)

// getResourceURL returns the x402 resource URL of a tool that is called over MCP.
func getResourceURL(tool tools.Name) string { return "mcp://tool/" + string(tool) }

// NewOutputResult returns a tool's output as the MCP content for its media type.
func NewOutputResult(tool tools.Name, contentType string, body []byte) *mcp.CallToolResult {
	result := &mcp.CallToolResult{Meta: mcp.Meta{}}
	// An invalid content type counts as unknown.
	mediaType, _, _ := mime.ParseMediaType(contentType)
	var content mcp.Content
	switch format := tools.ClassifyOutput(contentType, body); {
	case format == tools.FormatEmpty:
		content = &mcp.TextContent{}
	// SVG is text, and models reject it as an image.
	case strings.HasPrefix(mediaType, "image/") && mediaType != "image/svg+xml":
		content = &mcp.ImageContent{Data: body, MIMEType: mediaType}
	case strings.HasPrefix(mediaType, "audio/"):
		content = &mcp.AudioContent{Data: body, MIMEType: mediaType}
	case format != tools.FormatBinary:
		content = &mcp.TextContent{Text: string(body)}
		if format == tools.FormatJSON && bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
			result.StructuredContent = json.RawMessage(body)
		}
	default:
		content = &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{
			URI: getResourceURL(tool), MIMEType: cmp.Or(contentType, "application/octet-stream"), Blob: body,
		}}
	}
	result.Content = []mcp.Content{content}
	return result
}

// NewErrorResult returns an error result that holds the body both as text and as structured content.
func NewErrorResult(status int, body any) (*mcp.CallToolResult, error) {
	text, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return &mcp.CallToolResult{
		IsError: true, Meta: mcp.Meta{MetaStatus: status},
		Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}, StructuredContent: json.RawMessage(text),
	}, nil
}
