package httpapi

import (
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/tools/membudget"
)

// bodyReader reads request bodies within max_body_bytes and the memory budget.
type bodyReader struct{ maxBytes int64 }

func (r bodyReader) readBody(c echo.Context) ([]byte, error) { return r.readBodyWithCopies(c, 1) }

// readBodyWithCopies counts the body copyCount times against the memory budget, until the request ends.
func (r bodyReader) readBodyWithCopies(c echo.Context, copyCount int64) ([]byte, error) {
	newTooLargeError := func() error {
		return tooLarge.withDetail(fmt.Sprintf("The body is over the limit of %d bytes", r.maxBytes))
	}
	request := c.Request()
	if request.ContentLength > r.maxBytes {
		return nil, newTooLargeError()
	}
	reservation := membudget.FromContext(request.Context())
	body, err := reservation.ReadBody(request.Context(), membudget.Body{
		Reader: http.MaxBytesReader(c.Response().Writer, request.Body, r.maxBytes),
		Length: request.ContentLength, Limit: r.maxBytes, CopyCount: copyCount,
	})
	if err == nil {
		err = reservation.AcquireDecodeSlot(request.Context(), int64(len(body)))
	}
	switch {
	case err == nil:
		return body, nil
	case hasType[*http.MaxBytesError](err):
		return nil, newTooLargeError()
	case hasType[*membudget.ExhaustedError](err):
		return nil, rejectUnreadRequest(c, err)
	}
	return nil, newAPIError(http.StatusBadRequest, "The body was not completely received within %s", readTimeout)
}
