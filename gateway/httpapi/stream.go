package httpapi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/gateway/protocol"
	"github.com/tollgate/tollgate/tools"
)

const (
	// streamWriteTimeout is how long a caller may leave events unread.
	streamWriteTimeout = 5 * time.Second
	// disconnectDelay is the minimum time between a paid stream's header and its first event. A write succeeds even if
	// the caller has just disconnected, so the header is sent alone, and the disconnect has this long to be detected.
	disconnectDelay = 100 * time.Millisecond
)

// eventStream passes a tool's server-sent events to the caller as they arrive.
type eventStream struct {
	c       echo.Context
	offered protocol.Payment
	// paid is nil for a free tool.
	paid *audit.Payment
	// firstEventAt is the earliest time for the first event.
	firstEventAt time.Time
}

func (e *eventStream) Begin(contentType string) error {
	if err := e.c.Request().Context().Err(); err != nil {
		return err
	}
	header := e.c.Response().Header()
	if e.paid != nil {
		if err := setPaymentHeaders(e.c, e.offered, e.paid); err != nil {
			return err
		}
		e.firstEventAt = time.Now().Add(disconnectDelay)
	}
	header.Set(echo.HeaderContentType, contentType)
	// nginx would otherwise buffer the events.
	header.Set("X-Accel-Buffering", "no")
	e.c.Response().WriteHeader(http.StatusOK)
	return writeEvents(e.c, nil)
}

func (e *eventStream) Send(events []byte) error {
	time.Sleep(time.Until(e.firstEventAt))
	if err := e.c.Request().Context().Err(); err != nil {
		return err
	}
	conn := getCountingConn(e.c.Request().Context())
	bytesBefore := conn.bytesWritten.Load()
	err := writeEvents(e.c, events)
	if err != nil && conn.bytesWritten.Load() > bytesBefore {
		return fmt.Errorf("%w: %w", tools.ErrPartlySent, err)
	}
	return err
}

// maxEventWriteBytes is the largest write under one streamWriteTimeout.
const maxEventWriteBytes = 64 << 10

func writeEvents(c echo.Context, events []byte) error {
	controller := http.NewResponseController(c.Response().Writer)
	for first := true; first || len(events) > 0; first = false {
		if err := controller.SetWriteDeadline(time.Now().Add(streamWriteTimeout)); err != nil {
			return err
		}
		count, err := c.Response().Write(events[:min(len(events), maxEventWriteBytes)])
		if err != nil {
			return err
		}
		events = events[count:]
	}
	if err := controller.Flush(); err != nil {
		return err
	}
	// The tool's timeouts bound the wait for the next event.
	return controller.SetWriteDeadline(time.Time{})
}

// writeErrorEvent reports an error that follows the 200, as a last event with the body of its error response.
func writeErrorEvent(c echo.Context, response *apiError) error {
	body, err := json.Marshal(response.Body)
	if err != nil {
		return err
	}
	return writeEvents(c, fmt.Appendf(nil, "\n\nevent: error\ndata: %s\n\n", body))
}
