package admin

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/gateway/queryparams"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/operator"
)

// apiError is an error whose text is shown to the operator.
type apiError struct {
	Status int    `json:"-"`
	Detail string `json:"detail"`
}

func (e *apiError) Error() string { return e.Detail }

func newAPIError(status int, format string, args ...any) *apiError {
	return &apiError{status, fmt.Sprintf(format, args...)}
}

// newBodyError converts an error from reading or decoding a request's body.
func newBodyError(err error) error {
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		return newAPIError(http.StatusRequestEntityTooLarge, "The body is over the limit of %d bytes", maxBodyBytes)
	}
	return newAPIError(http.StatusBadRequest, "Invalid request: %v", err)
}

// toAPIError logs an unexpected error, and keeps its text out of the response.
func (s *console) toAPIError(request *http.Request, err error) *apiError {
	if apiErr, ok := errors.AsType[*apiError](err); ok {
		return apiErr
	}
	if queryErr, ok := errors.AsType[*queryparams.Error](err); ok {
		return newAPIError(http.StatusBadRequest, "%v", queryErr)
	}
	if actionErr, ok := errors.AsType[*operator.InvalidActionError](err); ok {
		return newAPIError(http.StatusUnprocessableEntity, "%v", actionErr)
	}
	if errors.Is(err, echo.ErrNotFound) || errors.Is(err, echo.ErrMethodNotAllowed) {
		return newAPIError(http.StatusNotFound, "There is no route %s %.80q", request.Method, request.URL.Path)
	}
	if errors.Is(err, audit.ErrNotFound) {
		return newAPIError(http.StatusNotFound, "The database has no such record")
	}
	if unavailable, ok := errors.AsType[*payment.UnavailableError](err); ok {
		err = errors.Join(err, unavailable.Cause)
	}
	s.config.Log.WarnContext(request.Context(), "an admin request failed", "error", err)
	return newAPIError(http.StatusServiceUnavailable, "The database or the chain did not respond. The log has the cause")
}

func (s *console) writeError(err error, c echo.Context) {
	if c.Response().Committed || c.Request().Context().Err() != nil {
		return
	}
	apiErr := s.toAPIError(c.Request(), err)
	if s.writeResponse(c, apiErr.Status, "error", apiErr) != nil && !c.Response().Committed {
		http.Error(c.Response(), apiErr.Detail, apiErr.Status)
	}
}
