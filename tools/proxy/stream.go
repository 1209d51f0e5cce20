package proxy

import (
	"errors"
	"io"
	"net/http"

	"github.com/tollgate/tollgate/tools"
)

// forwardStream copies events to stream until the response ends or stream returns an error.
func (e *endpoint) forwardStream(response *http.Response, stream tools.Stream) error {
	if err := stream.Begin(response.Header.Get("Content-Type")); err != nil {
		return err
	}
	buffer := make([]byte, streamBufferBytes)
	for {
		count, err := response.Body.Read(buffer)
		if count > 0 {
			if err := stream.Send(buffer[:count]); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return e.newFailure(response.StatusCode, "the tool's stream was cut short", err)
		}
	}
}
