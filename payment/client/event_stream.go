package client

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// maxEventBytes limits the length of one line, and of one event's data, retained for a StreamError.
const maxEventBytes = 64 << 10

// StreamError replaces io.EOF at the end of an event stream that failed after its 200 status. The bytes read are incomplete.
type StreamError struct {
	// Data is the data of the final `error` event, or the body of the error response to a resume attempt.
	Data string
	// Refunded is true if the server reports a refund of the payment.
	Refunded bool
}

func (e *StreamError) Error() string {
	if e.Refunded {
		return fmt.Sprintf("the stream failed before its end, and the payment is refunded: %.1000q", e.Data)
	}
	return fmt.Sprintf("the stream failed before its end: %.1000q", e.Data)
}

func isEventStream(response *http.Response) bool {
	return response.StatusCode == http.StatusOK && strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream")
}

// checkEventStream makes an event stream's body end with a *StreamError if its last event is `error`. The response may be nil.
func checkEventStream(response *http.Response) *http.Response {
	if response != nil && isEventStream(response) {
		response.Body = &eventStreamBody{ReadCloser: response.Body}
	}
	return response
}

type serverSentEvent struct {
	isError, hasFields bool
	data               []byte
}

// eventStreamBody passes server-sent events through unchanged, and retains the last event.
type eventStreamBody struct {
	io.ReadCloser
	line                []byte
	afterCarriageReturn bool
	current, last       serverSentEvent
}

func (b *eventStreamBody) Read(buffer []byte) (int, error) {
	count, err := b.ReadCloser.Read(buffer)
	b.parse(buffer[:count])
	if !errors.Is(err, io.EOF) {
		return count, err
	}
	// The last event may lack its blank line.
	b.parse([]byte("\n\n\n"))
	if b.last.isError {
		data := bytes.TrimSpace(b.last.data)
		return count, &StreamError{Data: string(data), Refunded: ReportsRefund(data)}
	}
	return count, err
}

func (b *eventStreamBody) parse(chunk []byte) {
	for _, character := range chunk {
		switch {
		case character == '\n' && b.afterCarriageReturn:
		case character == '\n' || character == '\r':
			b.parseLine()
			b.line = b.line[:0]
		case len(b.line) < maxEventBytes:
			b.line = append(b.line, character)
		}
		b.afterCarriageReturn = character == '\r'
	}
}

func (b *eventStreamBody) parseLine() {
	if len(b.line) == 0 && b.current.hasFields {
		b.last, b.current = b.current, serverSentEvent{data: b.last.data[:0]}
		return
	}
	name, value, _ := bytes.Cut(b.line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(name) {
	case "event":
		b.current.hasFields, b.current.isError = true, string(value) == "error"
	case "data":
		b.current.hasFields = true
		if len(b.current.data) < maxEventBytes {
			b.current.data = append(append(b.current.data, value...), '\n')
		}
	}
}
