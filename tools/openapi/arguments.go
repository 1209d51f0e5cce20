package openapi

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tollgate/tollgate/tools/proxy"
)

// argumentBuilder flattens an operation's parameters and body into one object schema.
type argumentBuilder struct {
	*importer
	entry                         *entry
	properties, required, example *node
}

// add adds an argument and returns its name, with location appended while the name is in use.
func (a *argumentBuilder) add(name, location string, schema, example *node, required bool) string {
	for a.properties.Get(name) != nil {
		name += "_" + location
	}
	a.properties.Set(name, schema)
	a.example.Set(name, example)
	if required {
		a.required.Children = append(a.required.Children, newString(name))
	}
	return name
}

// collectParameters returns the parameters of owners, keyed by location and name. A later one overrides an earlier one.
func (im *importer) collectParameters(owners ...*node) (*node, error) {
	parameters := newMapping()
	for _, owner := range owners {
		for _, declared := range owner.Get("parameters").Items() {
			parameter, err := im.resolveRefChain(declared)
			if err != nil {
				return nil, err
			}
			parameters.Set(parameter.Get("in").Text()+" "+parameter.Get("name").Text(), parameter)
		}
	}
	return parameters, nil
}

func (a *argumentBuilder) addParameter(name, location string, parameter *node, required bool) (string, error) {
	source := cmp.Or(parameter.Get("schema"), newMapping().Set("type", newString("string")))
	converted, err := a.convert(source)
	if err != nil {
		return "", err
	}
	// The converted schema may be shared, so the description goes on a copy.
	schema := newMapping()
	for key, member := range converted.All() {
		schema.Set(key, member)
	}
	schema.Set("description", convertScalarKeyword("description", parameter.Get("description")))
	return a.add(name, location, schema, a.findExample(parameter), required), nil
}

// addPath adds the path parameters, and returns path with each placeholder renamed to its argument.
func (a *argumentBuilder) addPath(path string, parameters *node) (string, error) {
	literals, argumentNames := placeholderPattern.Split(path, -1), map[string]string{}
	template := braceEscaper.Replace(literals[0])
	for i, match := range placeholderPattern.FindAllString(path, -1) {
		name := strings.Trim(match, "{}")
		parameter := parameters.Get("path " + name)
		if style := parameter.Get("style").Text(); style != "" && style != "simple" || a.getParameterType(parameter) == "object" {
			return "", fmt.Errorf("its path parameter %.64q is an object or has a style other than simple", name)
		}
		if argumentNames[name] == "" {
			argument, err := a.addParameter(cmp.Or(sanitizeName(name), "path"), "path", parameter, true)
			if err != nil {
				return "", err
			}
			argumentNames[name] = argument
		}
		if before, found := strings.CutSuffix(template, "$"); found {
			template = before + "%24"
		}
		template += "{" + argumentNames[name] + "}" + braceEscaper.Replace(literals[i+1])
	}
	return template, nil
}

func (a *argumentBuilder) getParameterType(parameter *node) string {
	schema, _ := a.expand(parameter.Get("schema"))
	if schema.Get("properties") != nil {
		return "object"
	}
	return schema.Get("type").Text()
}

func (a *argumentBuilder) addNonPathParameters(parameters *node) error {
	fixed, _ := url.ParseQuery(strings.ToLower(strings.Join(a.entry.fixedQuery, "&")))
	for _, parameter := range parameters.All() {
		name, in := parameter.Get("name").Text(), parameter.Get("in").Text()
		header := http.CanonicalHeaderKey(name)
		_, isProvided := a.entry.Headers[header]
		var unsupportedReason string
		switch {
		case in == "path", in == "query" && fixed.Has(strings.ToLower(name)):
		case in == "header" && (isProvided || header == "Accept" || header == "Content-Type"):
		case in == "cookie" && strings.Contains(a.entry.Headers["Cookie"], name+"="):
		case in == "header" || in == "cookie":
			unsupportedReason = "can only be set with --header"
		case in != "query" || name == "":
			unsupportedReason = "is not valid in OpenAPI 3"
		case parameter.Get("content") != nil:
			unsupportedReason = "is encoded as a document"
		case a.getParameterType(parameter) == "object" && parameter.Get("style").Text() != "deepObject":
			if added, err := a.addExplodedObject(parameter); err != nil {
				return err
			} else if !added {
				unsupportedReason = "is an object with no listed properties, or is not exploded"
			}
		default:
			if err := a.addQuery(name, parameter); err != nil {
				return err
			}
		}
		if unsupportedReason != "" && parameter.Get("required").IsTrue() {
			return fmt.Errorf("its required %.20s parameter %.64q %s", sanitizeName(in), name, unsupportedReason)
		}
		if unsupportedReason != "" {
			a.addNote(fmt.Sprintf("the optional %.20s parameter %.64q is left out: it %s", sanitizeName(in), name, unsupportedReason))
		}
	}
	return nil
}

func (a *argumentBuilder) addQuery(name string, parameter *node) error {
	argument, err := a.addParameter(name, "query", parameter, parameter.Get("required").IsTrue())
	var separator string
	switch style, explode := parameter.Get("style").Text(), parameter.Get("explode").Text(); {
	case explode == "true", style == "deepObject":
	case style == "spaceDelimited":
		separator = " "
	case style == "pipeDelimited":
		separator = "|"
	case explode == "false":
		separator = ","
	}
	a.entry.Query = append(a.entry.Query, proxy.Parameter{Argument: argument, Name: name, Separator: separator})
	return err
}

// addExplodedObject adds an exploded object, each of whose properties is a parameter of its own.
func (a *argumentBuilder) addExplodedObject(parameter *node) (bool, error) {
	schema, err := a.expand(parameter.Get("schema"))
	if err != nil || schema.Get("properties") == nil || parameter.Get("explode").Text() == "false" {
		return false, err
	}
	required := collectRequiredNames(schema)
	for name, property := range schema.Get("properties").All() {
		argument := a.add(name, "query", property, nil, required[name] && parameter.Get("required").IsTrue())
		a.entry.Query = append(a.entry.Query, proxy.Parameter{Argument: argument, Name: name})
	}
	return true, nil
}

func collectRequiredNames(schema *node) map[string]bool {
	required := map[string]bool{}
	for _, name := range schema.Get("required").Items() {
		required[name.Scalar] = true
	}
	return required
}

func (a *argumentBuilder) addBody(declared *node) error {
	body, err := a.resolveRefChain(declared)
	if content := body.Get("content"); err != nil || content == nil || len(content.Keys) == 0 {
		return err
	}
	media, err := a.selectMediaType(body.Get("content"))
	if err != nil {
		return err
	}
	schema, err := a.expand(media.Get("schema"))
	if err != nil {
		return err
	}
	example := a.findExample(media)
	if !a.canFlattenBody(schema) {
		if schema, err = a.convert(media.Get("schema")); err == nil {
			a.entry.Body = a.add("body", "body", schema, example, body.Get("required").IsTrue())
		}
		return err
	}
	required := collectRequiredNames(schema)
	for name, property := range schema.Get("properties").All() {
		a.add(name, "body", property, example.Get(name), required[name])
	}
	return nil
}

// canFlattenBody reports whether a body's properties can be top-level arguments without losing a constraint.
func (a *argumentBuilder) canFlattenBody(schema *node) bool {
	properties := schema.Get("properties")
	for name := range collectRequiredNames(schema) {
		if properties.Get(name) == nil {
			return false
		}
	}
	return properties != nil &&
		!slices.ContainsFunc(properties.Keys, func(name string) bool { return a.properties.Get(name) != nil }) &&
		!slices.ContainsFunc(schema.Keys, func(key string) bool {
			closed := key == "additionalProperties" && schema.Get(key).Text() == "false"
			return !closed && key != "type" && key != "properties" && key != "required" && !slices.Contains(annotations, key)
		})
}

// selectMediaType prefers plain JSON, then another JSON type, then a form.
func (a *argumentBuilder) selectMediaType(content *node) (*node, error) {
	byMediaType := newMapping()
	for contentType, media := range content.All() {
		mediaType, _, _ := mime.ParseMediaType(contentType)
		byMediaType.Set(mediaType, media)
	}
	a.entry.Encoding = proxy.JSON
	if media := cmp.Or(byMediaType.Get("application/json"), byMediaType.Get("application/*+json"), byMediaType.Get("*/*")); media != nil {
		return media, nil
	}
	for mediaType, media := range byMediaType.All() {
		if proxy.IsJSON(mediaType) {
			a.entry.Headers["Content-Type"] = cmp.Or(a.entry.Headers["Content-Type"], mediaType)
			return media, nil
		}
	}
	if media := byMediaType.Get("application/x-www-form-urlencoded"); media != nil {
		a.entry.Encoding = proxy.Form
		return media, nil
	}
	return nil, fmt.Errorf("its body is %.100q, and only JSON and URL-encoded forms can be sent", strings.Join(content.Keys, ", "))
}

// findExample returns the first example of a parameter or a media type, or else of its schema.
func (im *importer) findExample(owner *node) *node {
	schema, _ := im.resolveRefChain(owner.Get("schema"))
	found := []*node{owner.Get("example")}
	for _, declared := range owner.Get("examples").All() {
		example, _ := im.resolveRefChain(declared)
		found = append(found, example.Get("value"))
	}
	return cmp.Or(slices.Concat(found, []*node{schema.Get("example")}, schema.Get("examples").Items())...)
}
