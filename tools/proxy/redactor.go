package proxy

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"encoding/json/jsontext"
	"html"
	"net/url"
	"slices"
	"strings"
)

const (
	redactedMarker = "[removed]"
	// A shorter value, such as the 2 of ?version=2, is not a credential, and redacting it would corrupt messages.
	minSecretLength = 4
)

// extractErrorMessage returns the detail, message or error field of a JSON error body, or else the whole body.
func extractErrorMessage(body []byte) string {
	var fields struct{ Detail, Message, Error json.RawMessage }
	if json.Unmarshal(body, &fields) == nil {
		for _, field := range []json.RawMessage{fields.Detail, fields.Message, fields.Error} {
			var text string
			if json.Unmarshal(field, &text) == nil && text != "" {
				return text
			}
		}
	}
	// Reformatting removes unnecessary escapes, which would hide a secret from the redactor.
	if plain, err := jsontext.AppendFormat(nil, body, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err == nil {
		return string(plain)
	}
	return string(bytes.TrimSpace(body))
}

// redactor removes credentials that an upstream may echo. forCaller also removes the upstream's address.
type redactor struct {
	forLog, forCaller *strings.Replacer
}

func newRedactor(upstream Upstream) redactor {
	var parts, addresses []string
	for _, value := range upstream.Headers {
		// An upstream may echo a token without "Bearer", or a cookie without its name.
		parts = append(parts, value)
		parts = append(parts, strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(` ,;="`, r) })...)
	}
	secrets := slices.Clone(upstream.Secrets)
	if address, err := url.Parse(upstream.URL); err == nil {
		addresses = []string{upstream.URL, address.Host, address.Hostname()}
		parts = append(parts, address.RawQuery)
		for _, values := range address.Query() {
			parts = append(parts, values...)
		}
		if user := address.User; user != nil {
			password, _ := user.Password()
			parts = append(parts, user.Username())
			secrets = append(secrets, password, base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
		}
	}
	secrets = append(secrets, slices.DeleteFunc(parts, func(part string) bool { return len(part) < minSecretLength })...)
	return redactor{forLog: newSecretReplacer(secrets), forCaller: newSecretReplacer(slices.Concat(secrets, addresses))}
}

func newSecretReplacer(secrets []string) *strings.Replacer {
	var encodings []string
	for _, secret := range secrets {
		if secret != "" {
			quoted, _ := jsontext.AppendQuote(nil, secret)
			encodings = append(encodings, secret, string(quoted[1:len(quoted)-1]), url.QueryEscape(secret), url.PathEscape(secret), html.EscapeString(secret))
		}
	}
	// Longest first: otherwise a secret that has another as its prefix would be only partly redacted.
	slices.SortFunc(encodings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, encoded := range encodings {
		pairs = append(pairs, encoded, redactedMarker)
	}
	return strings.NewReplacer(pairs...)
}
