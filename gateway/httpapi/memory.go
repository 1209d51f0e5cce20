package httpapi

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/gateway/ratelimit"
	"github.com/tollgate/tollgate/tools/membudget"
)

func trackConnState(conn net.Conn, state http.ConnState) {
	if state == http.StateIdle {
		conn.(*membudget.Conn).EndRequest()
	}
}

// reserveMemory gives each request its reservation, which lasts until its response has been written.
func reserveMemory(budget *membudget.Budget) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			request := c.Request()
			conn := getMeteredConn(request.Context())
			conn.BeginRequest(request.ContentLength != 0)
			reservation := budget.NewReservation(ratelimit.GetHostAddress(getClientAddress(c)), conn)
			defer reservation.Release()
			c.SetRequest(request.WithContext(membudget.WithReservation(request.Context(), reservation)))
			return next(c)
		}
	}
}

// rejectUnreadRequest is describeMemoryError for a request whose body may be unread.
func rejectUnreadRequest(c echo.Context, err error) *apiError {
	// On a connection that stays open, net/http would wait for the rest of the body before it responds.
	c.Response().Header().Set(echo.HeaderConnection, "close")
	return describeMemoryError(err)
}

// rejectHeader responds on a connection whose request net/http has not finished reading.
func rejectHeader(conn net.Conn, cause error) {
	rejection := describeMemoryError(cause)
	body, err := json.Marshal(rejection.Body)
	if err != nil {
		return
	}
	response := http.Response{
		StatusCode: rejection.Status, ProtoMajor: 1, ProtoMinor: 1, Close: true, ContentLength: int64(len(body)), Body: io.NopCloser(bytes.NewReader(body)),
		Header: http.Header{echo.HeaderContentType: {echo.MIMEApplicationJSON}, echo.HeaderRetryAfter: {strconv.Itoa(rejection.getRetryAfterSeconds())}},
	}
	// These fail only if the caller has disconnected.
	_, _ = conn.SetWriteDeadline(time.Now().Add(time.Second)), response.Write(conn)
}
