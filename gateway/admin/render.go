package admin

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"reflect"
	"strings"
	"time"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
)

var (
	//go:embed layout.html pages
	templateFiles embed.FS
	//go:embed style.css
	style string
	//go:embed sign-in.js
	signInScript string

	// The style and the script are inline and allowed by their hashes, so no asset needs a route.
	contentSecurityPolicy = "default-src 'none'; style-src " + formatCSPHash(style) + "; script-src " + formatCSPHash(signInScript) +
		"; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

func formatCSPHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

type pageTemplates map[string]*template.Template

// pageData is the argument of every page's template.
type pageData struct {
	Page     string
	Query    url.Values
	SignedIn bool
	View     any
}

// BuildPageURL returns the URL of the same search, from cursor.
func (d pageData) BuildPageURL(cursor any) string {
	query := maps.Clone(d.Query)
	query.Set("cursor", fmt.Sprint(cursor))
	return "?" + query.Encode()
}

type section struct{ Page, DetailPage, Title string }

var sections = []section{
	{"overview", "", "Overview"}, {"payments", "payment", "Payments"}, {"refunds", "", "Refund queue"}, {"accounts", "account", "Accounts"},
	{"compliance", "", "Compliance"}, {"sellers", "", "Sellers"}, {"tools", "", "Tools"}, {"blocked", "", "Blocked wallets"}, {"actions", "", "Action log"},
}

// parseTemplates panics only on a syntax error in the embedded templates.
func parseTemplates(network usdc.Network) pageTemplates {
	base := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"style":         func() template.CSS { return template.CSS(style) },
		"script":        func() template.JS { return template.JS(signInScript) },
		"network":       func() usdc.Network { return network },
		"sections":      func() []section { return sections },
		"states":        func() []audit.State { return searchableStates },
		"kinds":         func() []audit.Kind { return searchableKinds },
		"newActionForm": newActionForm,
		"isSet":         func(value any) bool { return !reflect.ValueOf(value).IsZero() },
		"formatName":    func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
		"formatTime":    func(t time.Time) string { return t.UTC().Format(time.DateTime) },
		"parseOwner":    parseOwner,
		"abbreviateID":  abbreviateID,
		"formatAge":     formatAge,
		"formatWei":     formatWei,
		"formatCount":   formatCount,
		"formatNumber":  formatNumber[any],
	}).ParseFS(templateFiles, "layout.html"))
	parsed := make(pageTemplates)
	files, _ := fs.Glob(templateFiles, "pages/*.html")
	for _, file := range files {
		parsed[strings.TrimSuffix(path.Base(file), ".html")] = template.Must(template.Must(base.Clone()).ParseFS(templateFiles, file))
	}
	return parsed
}

func (t pageTemplates) render(data pageData) ([]byte, error) {
	var body bytes.Buffer
	err := t[data.Page].Execute(&body, data)
	return body.Bytes(), err
}
