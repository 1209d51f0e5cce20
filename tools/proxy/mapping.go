package proxy

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tollgate/tollgate/tools"
)

// MaxURLBytes bounds what arguments add to a URL. Servers commonly reject a request line over 8 KiB.
const MaxURLBytes = 8000

var (
	// The parts are the origin, the path and the query. A fragment is never sent.
	urlPattern         = regexp.MustCompile(`(?s)^([^/?#]*(?://[^/?#]*)?)([^?#]*)\??([^#]*)`)
	placeholderPattern = regexp.MustCompile(`\{[^{}/]+\}`)
)

// mapping converts a call's arguments to a URL and a body.
type mapping struct {
	method, origin string
	// The path is literals[0], pathArguments[0], literals[1], and so on.
	literals, pathArguments []string
	fixedQuery              string
	// fixedNames has the names in fixedQuery, in lower case since some servers ignore case.
	fixedNames map[string]bool
	query      []Parameter
	body       string
	encoding   Encoding
	// mappedValues has the arguments that go into the path or the query, or are the whole body.
	mappedValues map[string]bool
}

func newMapping(u Upstream) mapping {
	parts := urlPattern.FindStringSubmatch(u.URL)
	m := mapping{
		method: strings.ToUpper(cmp.Or(u.Method, http.MethodPost)), origin: parts[1], fixedQuery: parts[3],
		body: u.Body, encoding: NoBody, fixedNames: map[string]bool{}, mappedValues: map[string]bool{},
	}
	if m.body != "" || slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, m.method) {
		m.encoding = JSON
	}
	m.encoding = cmp.Or(u.Encoding, m.encoding)
	if m.body != "" {
		m.mappedValues[m.body] = true
	}
	for _, literal := range placeholderPattern.Split(parts[2], -1) {
		// One unescaped character would make net/url escape the whole path again, including the values.
		if parsed, err := url.Parse("/." + literal); err == nil {
			literal = strings.TrimPrefix(parsed.EscapedPath(), "/.")
		}
		m.literals = append(m.literals, literal)
	}
	for _, match := range placeholderPattern.FindAllString(parts[2], -1) {
		argument := strings.Trim(match, "{}")
		m.pathArguments, m.mappedValues[argument] = append(m.pathArguments, argument), true
	}
	fixed, _ := url.ParseQuery(strings.ReplaceAll(m.fixedQuery, ";", "&"))
	for name := range fixed {
		m.fixedNames[strings.ToLower(name)] = true
	}
	for _, parameter := range u.Query {
		parameter.Name = cmp.Or(parameter.Name, parameter.Argument)
		m.query, m.mappedValues[parameter.Argument] = append(m.query, parameter), true
	}
	return m
}

// forwardsArguments reports whether the body is the arguments themselves, with no copy.
func (m mapping) forwardsArguments() bool { return len(m.mappedValues) == 0 && m.encoding == JSON }

// mappedRequest is what a call sends to the upstream.
type mappedRequest struct {
	requestURL string
	// body is nil if the request has none, or if it is a form longer than the maxBuiltBytes of buildRequest.
	body      []byte
	bodyBytes int
}

// buildRequest maps arguments, a valid JSON object. It validates a form of any length, and encodes one of up to maxBuiltBytes.
func (m mapping) buildRequest(arguments []byte, maxBuiltBytes int) (request mappedRequest, err error) {
	if m.forwardsArguments() {
		address, err := m.buildURL(nil)
		return mappedRequest{address, arguments, len(arguments)}, err
	}
	mappedValues := map[string]jsontext.Value{}
	for name, value := range iterateMembers(arguments) {
		if m.mappedValues[string(name)] {
			mappedValues[string(name)] = value
		} else if m.encoding == NoBody || m.body != "" {
			return mappedRequest{}, tools.NewArgumentError(string(name), "is not an argument of this tool")
		}
	}
	if request.requestURL, err = m.buildURL(mappedValues); err != nil {
		return mappedRequest{}, err
	}
	switch bodyArgument := mappedValues[m.body]; {
	case m.encoding == NoBody, m.body != "" && bodyArgument == nil:
	case m.encoding == JSON && m.body != "":
		request.body, request.bodyBytes = bodyArgument, len(bodyArgument)
	case m.encoding == JSON:
		request.body = m.encodeRemainingArguments(arguments)
		request.bodyBytes = len(request.body)
	case m.body != "":
		request.body, request.bodyBytes, err = m.encodeForm(bodyArgument, maxBuiltBytes)
	default:
		request.body, request.bodyBytes, err = m.encodeForm(arguments, maxBuiltBytes)
	}
	return request, err
}

func (m mapping) buildURL(arguments map[string]jsontext.Value) (string, error) {
	path, remainingBytes := m.literals[0], MaxURLBytes
	for i, argument := range m.pathArguments {
		segment, err := encodePathSegment(argument, arguments[argument], remainingBytes)
		if err != nil {
			return "", err
		}
		path, remainingBytes = path+segment+m.literals[i+1], remainingBytes-len(segment)
	}
	query := m.fixedQuery
	if len(m.query) > 0 {
		limit := len(query) + remainingBytes
		parameters := form{text: []byte(query), length: len(query), maxBuiltBytes: limit, limit: limit, fixedNames: m.fixedNames}
		for _, parameter := range m.query {
			value := arguments[parameter.Argument]
			if value == nil {
				continue
			}
			if err := parameters.add([]byte(parameter.Name), parameter.Separator, value); err != nil {
				return "", tools.NewArgumentError(parameter.Argument, err.Error())
			}
		}
		query = string(parameters.text)
	}
	if query == "" {
		return m.origin + path, nil
	}
	return m.origin + path + "?" + query, nil
}

func encodePathSegment(argument string, value jsontext.Value, remainingBytes int) (string, error) {
	text, ok := joinScalars(value, ",")
	switch {
	case value == nil:
		return "", tools.NewArgumentError(argument, "is required")
	case !ok:
		return "", tools.NewArgumentError(argument, "must be a string, a number, a boolean or an array of them")
	case len(bytes.Trim(text, ". ")) == 0:
		return "", tools.NewArgumentError(argument, "must not be empty, or only dots and spaces")
	// Escaping is not enough, because many servers decode a path before they route it.
	case bytes.ContainsAny(text, `/\`) || bytes.HasPrefix(text, []byte("..;")) || bytes.ContainsFunc(text, unicode.IsControl):
		return "", tools.NewArgumentError(argument, `must not hold a slash, a backslash or a control character, or start with "..;"`)
	case measureEscaped(text) > remainingBytes:
		return "", tools.NewArgumentError(argument, fmt.Sprintf("is too long for a URL of %d bytes", MaxURLBytes))
	}
	return string(appendEscaped(nil, text)), nil
}

// encodeRemainingArguments returns the JSON object of the arguments that are in neither the path nor the query.
func (m mapping) encodeRemainingArguments(arguments []byte) []byte {
	body := append(make([]byte, 0, len(arguments)), '{')
	for name, value := range iterateMembers(arguments) {
		if m.mappedValues[string(name)] {
			continue
		}
		if len(body) > len("{") {
			body = append(body, ',')
		}
		body, _ = jsontext.AppendQuote(body, name)
		body = append(append(body, ':'), value...)
	}
	return append(body, '}')
}

// encodeForm encodes fields: the body argument, or all the arguments if the mapping names none.
func (m mapping) encodeForm(fields jsontext.Value, maxBuiltBytes int) (body []byte, bodyBytes int, err error) {
	if fields.Kind() != '{' {
		return nil, 0, tools.NewArgumentError(m.body, "must be an object")
	}
	// Many servers merge a form with the query, so the query's fixed names are rejected here too.
	encoded := form{text: make([]byte, 0, maxBuiltBytes), maxBuiltBytes: maxBuiltBytes, limit: MaxFormBytes, fixedNames: m.fixedNames}
	for name, value := range iterateMembers(fields) {
		if m.body == "" && m.mappedValues[string(name)] {
			continue
		}
		if err := encoded.add(name, "", value); err != nil {
			return nil, 0, tools.NewArgumentError(cmp.Or(m.body, string(name)), err.Error())
		}
	}
	if encoded.length > maxBuiltBytes {
		return nil, encoded.length, nil
	}
	return encoded.text, encoded.length, nil
}
