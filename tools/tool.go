package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/tollgate/tollgate/tools/validation"
)

// Tool is a validated Definition with its defaults applied and its schema compiled.
type Tool struct {
	Definition
	schema  *validation.Schema
	breaker *breaker
}

func newTool(definition Definition) (*Tool, error) {
	tool := &Tool{Definition: definition, breaker: newBreaker(cmp.Or(definition.BreakerOpenDuration, defaultBreakerOpenDuration))}
	reject := func(field string, err error) (*Tool, error) { return nil, &DefinitionError{tool.Name, field, err} }

	err := tool.Name.validate()
	switch {
	case err != nil:
		return reject("name", err)
	case tool.Price < 0:
		return reject("price", errors.New("is negative"))
	case tool.Timeout < 0:
		return reject("timeout", errors.New("is negative"))
	case tool.Prepare == nil:
		return reject("prepare", errors.New("is missing"))
	}
	tool.PaymentFlow = cmp.Or(tool.PaymentFlow, FlowUpfront)
	if err := tool.PaymentFlow.Validate(); err != nil {
		return reject("payment_flow", err)
	}
	tool.Timeout = cmp.Or(tool.Timeout, DefaultTimeout)
	tool.MaxStreamDuration = cmp.Or(tool.MaxStreamDuration, DefaultMaxStreamDuration)
	if len(tool.InputSchema) == 0 {
		tool.InputSchema = json.RawMessage(`{"type":"object"}`)
	}
	if tool.InputSchema, err = compactJSON(tool.InputSchema); err != nil {
		return reject("input_schema", err)
	}
	if tool.schema, err = compileSchema(tool.InputSchema, tool.CoerceTypes); err != nil {
		return reject("input_schema", err)
	}
	if tool.ExampleOutput, err = compactJSON(tool.ExampleOutput); err != nil {
		return reject("example_output", err)
	}
	if tool.ExampleInput, err = compactJSON(tool.ExampleInput); err != nil {
		return reject("example_input", err)
	}
	if tool.ExampleInput != nil {
		if _, err := tool.PrepareJob(context.Background(), tool.ExampleInput); err != nil {
			return reject("example_input", err)
		}
	}
	return tool, nil
}

// Cost returns the price for display, such as "0.003" or "free".
func (t *Tool) Cost() string {
	if t.Price == 0 {
		return "free"
	}
	return t.Price.String()
}

func compactJSON(text json.RawMessage) (json.RawMessage, error) {
	if len(text) == 0 {
		return nil, nil
	}
	var compacted bytes.Buffer
	err := json.Compact(&compacted, text)
	return compacted.Bytes(), err
}
