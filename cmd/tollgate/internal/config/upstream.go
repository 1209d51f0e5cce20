package config

import (
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/tollgate/tollgate/tools/credential"
	"github.com/tollgate/tollgate/tools/proxy"
	"github.com/tollgate/tollgate/tools/yamldoc"
)

var (
	// An unclosed reference matches too, so that it is rejected instead of being sent literally.
	referencePattern      = regexp.MustCompile(`\$\{[^}]*\}?`)
	validReferencePattern = regexp.MustCompile(`^\$\{([A-Za-z_]\w*)\}$`)
)

// upstreamReader reads a tool's URL and headers, and records the secrets that they contain.
type upstreamReader struct {
	proxy.Upstream
	resolver *credentialResolver
	scope    credential.Scope
}

func (u *upstreamReader) readURL(n *yamldoc.Node) error {
	return bindScalar(&u.URL, func(string) (string, error) {
		address, err := u.expandVariables(n, escapeBraces)
		if err != nil {
			return "", err
		}
		return address, proxy.CheckURL(address)
	})(n)
}

// escapeBraces keeps a secret that has braces from being read as an {argument}.
var escapeBraces = strings.NewReplacer("{", "%7B", "}", "%7D")

func (u *upstreamReader) readQuery(n *yamldoc.Node) error {
	return readChildren(n, yamldoc.List, func(entry *yamldoc.Node) error {
		var parameter proxy.Parameter
		read := bindScalar(&parameter.Argument, parseVerbatim)
		if entry.Kind == yamldoc.Mapping {
			read = mappingReader{"argument": read, "name": bindScalar(&parameter.Name, parseVerbatim), "separator": bindScalar(&parameter.Separator, parseVerbatim)}.read
		}
		err := read(entry)
		u.Query = append(u.Query, parameter)
		return err
	})
}

func parseVerbatim(text string) (string, error) { return text, nil }

func (u *upstreamReader) readHeaders(n *yamldoc.Node) error {
	u.Headers = map[string]string{}
	return readChildren(n, yamldoc.Mapping, func(header *yamldoc.Node) error {
		value, err := u.readHeaderValue(header)
		if err != nil {
			return err
		}
		name := http.CanonicalHeaderKey(header.Key)
		if _, repeated := u.Headers[name]; repeated {
			return header.WrapError(errors.New("is already set in another letter case"))
		}
		u.Headers[name] = value
		return header.WrapError(proxy.CheckHeader(name, value))
	})
}

func (u *upstreamReader) readHeaderValue(n *yamldoc.Node) (value string, err error) {
	if n.Kind != yamldoc.Mapping {
		err = bindScalar(&value, func(string) (string, error) { return u.expandVariables(n, strings.NewReplacer()) })(n)
		return value, err
	}
	if n.Get("file") == nil || len(n.Children) > 1 {
		return "", n.WrapError(errors.New("must be text or {file: path}"))
	}
	err = bindScalar(&value, func(path string) (string, error) { return u.resolver.readFile(resolvePath(n, path)) })(n.Get("file"))
	return value, err
}

// expandVariables replaces each ${NAME} in the text of n. A variable's value is not expanded again.
func (u *upstreamReader) expandVariables(n *yamldoc.Node, escape *strings.Replacer) (string, error) {
	var errs referenceErrors
	expanded := referencePattern.ReplaceAllStringFunc(n.Scalar, func(match string) string {
		value, err := u.resolveReference(match, n)
		if err != nil {
			errs = append(errs, err)
		}
		u.Secrets = append(u.Secrets, value, escape.Replace(value))
		return escape.Replace(value)
	})
	if len(errs) > 0 {
		return "", errs
	}
	return strings.TrimSpace(expanded), nil
}

func (u *upstreamReader) resolveReference(match string, position *yamldoc.Node) (string, error) {
	parts := validReferencePattern.FindStringSubmatch(match)
	if parts == nil {
		return "", errors.New("a variable is written ${NAME}, with letters, digits and underscores")
	}
	return u.resolver.readVariable(parts[1], u.scope, position)
}
