// Package storefront renders a catalog as HTML pages without scripts or external resources.
package storefront

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"

	"github.com/tollgate/tollgate/gateway/discovery"
	"github.com/tollgate/tollgate/tools"
)

var (
	//go:embed *.html
	sources embed.FS
	//go:embed style.css
	style string

	pages = template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"indent": indentJSON,
	}).ParseFS(sources, "*.html"))

	styleHash = sha256.Sum256([]byte(style))
)

// Policy is the Content-Security-Policy of every page. Sellers write much of the text, so it allows no script at all.
var Policy = fmt.Sprintf("default-src 'none'; style-src 'sha256-%s'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	base64.StdEncoding.EncodeToString(styleHash[:]))

// Site holds the gateway's base URL for one request, and its network name.
type Site struct {
	URL, Network string
}

// Root returns the path prefix under which a reverse proxy serves the gateway. It is usually empty.
func (s Site) Root() string {
	address, err := url.Parse(s.URL)
	if err != nil {
		return ""
	}
	return address.EscapedPath()
}

// ToolPage renders the page of one tool.
func ToolPage(site Site, tool *tools.Tool) ([]byte, error) {
	schema, err := discovery.ParseSchema(tool)
	if err != nil {
		return nil, err
	}
	example := schema.BuildExample()
	return renderTemplate("tool.html", struct {
		Site
		Tool      *tools.Tool
		Path      string
		Arguments []discovery.Argument
		Example   json.RawMessage
		Commands  []command
	}{site, tool, discovery.GetCallPath(tool.Name), schema.ListArguments(), example, buildCommands(site, tool, example)})
}

func renderTemplate(name string, data any) ([]byte, error) {
	var page bytes.Buffer
	err := pages.ExecuteTemplate(&page, name, data)
	return page.Bytes(), err
}

func indentJSON(text json.RawMessage) (string, error) {
	var indented bytes.Buffer
	err := json.Indent(&indented, text, "", "  ")
	return indented.String(), err
}
