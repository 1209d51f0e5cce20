package tools

import (
	"context"
	"encoding/json"
	"fmt"
)

// NewTypedPrepare returns the Prepare of a tool written in Go. It decodes validated arguments into A, and encodes the result as JSON.
// prepare, which may be nil, applies defaults and checks what the schema cannot, using NewArgumentError.
func NewTypedPrepare[A, R any](prepare func(*A) error, run func(context.Context, A) (R, error)) Prepare {
	return func(text json.RawMessage) (Run, error) {
		var arguments A
		if err := json.Unmarshal(text, &arguments); err != nil {
			return nil, err
		}
		if prepare != nil {
			if err := prepare(&arguments); err != nil {
				return nil, err
			}
		}
		return func(ctx context.Context, _ Caller) (Output, error) {
			result, err := run(ctx, arguments)
			if err != nil {
				return Output{}, err
			}
			body, err := json.Marshal(result)
			if err != nil {
				return Output{}, fmt.Errorf("encode the result: %w", err)
			}
			return Output{ContentType: "application/json", Body: body}, nil
		}, nil
	}
}
