package discovery

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/yamldoc"
)

//go:embed openapi.yaml
var fixedRoutes string

const schemasPrefix = "#/components/schemas/"

// BuildOpenAPI returns /openapi.json. Only its list of servers is built for each request.
func (d *Directory) BuildOpenAPI(baseURL string) (io.Reader, error) {
	document, err := d.getOpenAPI()
	if err != nil {
		return nil, err
	}
	prefix := fmt.Sprintf(`{"openapi":"3.1.0","servers":[{"url":%s}],`, encodeJSON(baseURL))
	return io.MultiReader(strings.NewReader(prefix), bytes.NewReader(document[len("{"):])), nil
}

func parseFixedRoutes() (document node, err error) {
	root, err := yamldoc.ParseStrict("openapi.yaml", fixedRoutes)
	if err != nil {
		return nil, err
	}
	text, err := root.EncodeJSON()
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &document)
	return document, err
}

func (d *Directory) encodeOpenAPI() ([]byte, error) {
	document, err := parseFixedRoutes()
	if err != nil {
		return nil, err
	}
	paths, schemas := getObject(document, "paths"), getObject(getObject(document, "components"), "schemas")
	genericOperation := getObject(getObject(paths, GetCallPath("{name}")), "post")
	for _, tool := range d.tools {
		schema, err := relocateSchema(tool, schemasPrefix)
		if err != nil {
			return nil, err
		}
		name := "Arguments." + string(tool.Name)
		schemas[name] = schema.root
		for name, definition := range schema.definitions {
			schemas[name] = definition
		}
		paths[GetCallPath(tool.Name)] = node{"post": buildOperation(tool, genericOperation, schemasPrefix+name)}
	}
	return json.Marshal(document)
}

// buildOperation specializes the operation that calls any tool for one tool.
func buildOperation(tool *tools.Tool, genericOperation node, schema string) node {
	operation, responses := maps.Clone(genericOperation), maps.Clone(getObject(genericOperation, "responses"))
	// No fixed route's operationId has this prefix.
	operation["operationId"] = "call_" + tool.Name
	operation["summary"], operation["description"], operation["tags"] = tool.Name, tool.Description, []string{"tools"}
	operation["responses"] = responses
	operation["requestBody"] = node{"required": true, "content": node{"application/json": newMediaType(node{"$ref": schema}, tool.ExampleInput)}}
	if tool.ExampleOutput != nil {
		success := maps.Clone(getObject(responses, "200"))
		success["content"] = node{"application/json": newMediaType(node{}, tool.ExampleOutput), "*/*": node{}}
		responses["200"] = success
	}
	if tool.Price > 0 {
		operation["x-payment-info"] = node{
			"price":     node{"mode": "fixed", "currency": "USD", "amount": tool.Price},
			"protocols": []node{{"x402": node{}}},
		}
		return operation
	}
	operation["security"] = []node{}
	delete(operation, "parameters")
	for _, paymentStatus := range []string{"401", "402", "403", "409", "410", "422"} {
		delete(responses, paymentStatus)
	}
	return operation
}

func newMediaType(schema node, example json.RawMessage) node {
	if example == nil {
		return node{"schema": schema}
	}
	return node{"schema": schema, "example": example}
}
