package proxy

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// The headers that identify the payment to an upstream.
const (
	PayerHeader     = "X-Tollgate-Payer"
	PaymentIDHeader = "X-Payment-Id"
)

// Upstream is the HTTP endpoint behind a tool.
type Upstream struct {
	// URL may have {argument} in its path.
	URL string
	// Method defaults to POST.
	Method  string
	Headers map[string]string
	// Query lists the arguments that go into the query.
	Query []Parameter
	// Body names the argument that is the whole body. Without it, the body holds the arguments
	// that are in neither the path nor the query.
	Body string
	// Encoding defaults to JSON with POST, PUT, PATCH or a Body, and otherwise to NoBody.
	Encoding Encoding
	// Secrets are additional strings to redact from messages, such as a token in the URL's path.
	// Header values and the URL's query and credentials are always redacted.
	Secrets []string
}

// Parameter maps an argument to a query parameter.
type Parameter struct {
	Argument string
	// Name is the upstream's name for it. It defaults to Argument.
	Name string
	// Separator joins an array's items into one value. Without it, the parameter is repeated.
	Separator string
}

// Encoding is how a request's body is written.
type Encoding string

// The encodings of a body.
const (
	JSON   Encoding = "json"
	Form   Encoding = "form"
	NoBody Encoding = "none"
)

var contentTypes = map[Encoding]string{JSON: "application/json", Form: "application/x-www-form-urlencoded"}

var methods = []string{
	http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodHead, http.MethodOptions,
}

// Check validates the mapping of arguments. It returns the configuration key of the invalid setting with the error.
func (u Upstream) Check() (setting string, err error) {
	m := newMapping(u)
	switch {
	case !slices.Contains(methods, m.method):
		return "method", errors.New("must be one of " + strings.Join(methods, ", "))
	case m.encoding != JSON && m.encoding != Form && m.encoding != NoBody:
		return "body_encoding", errors.New("must be json, form or none")
	case m.encoding == NoBody && m.body != "":
		return "body", errors.New("cannot be set while body_encoding is none")
	}
	seenNames := map[string]bool{}
	for _, parameter := range m.query {
		switch {
		case parameter.Argument == "":
			return "query", errors.New("has an entry with no argument")
		case m.fixedNames[strings.ToLower(parameter.Name)]:
			return "query", errors.New("names a parameter that the upstream's URL sets already")
		case seenNames[parameter.Name]:
			return "query", errors.New("names a parameter twice")
		}
		seenNames[parameter.Name] = true
	}
	return "", nil
}

var reservedHeaders = []string{
	PayerHeader, PaymentIDHeader, "Accept-Encoding", "Connection", "Content-Length", "Transfer-Encoding", "Upgrade",
	// With either of these, net/http sends a POST again when its connection breaks.
	"Idempotency-Key", "X-Idempotency-Key",
}

// CheckURL validates an upstream URL. Its error does not quote address.
func CheckURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("must be an http:// or https:// URL")
	}
	return nil
}

// CheckHeader validates a header for an upstream. Its error quotes neither name nor value.
func CheckHeader(name, value string) error {
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return errors.New("is not a valid header name")
	case slices.Contains(reservedHeaders, http.CanonicalHeaderKey(name)):
		return errors.New("is a header that Tollgate reserves")
	case !httpguts.ValidHeaderFieldValue(value):
		return errors.New("holds a line break or another control character")
	}
	return nil
}
