package httpapi

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/tollgate/tollgate/payment/x402"
	"github.com/tollgate/tollgate/tools/membudget"
)

var recoverPanics = middleware.RecoverWithConfig(middleware.RecoverConfig{
	DisableStackAll: true, DisableErrorHandler: true,
	LogErrorFunc: func(_ echo.Context, err error, stack []byte) error { return fmt.Errorf("panic: %w\n%s", err, stack) },
})

func allowCrossOrigin(protocolHeaders []string) echo.MiddlewareFunc {
	return middleware.CORSWithConfig(middleware.CORSConfig{
		AllowMethods:  []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodDelete},
		ExposeHeaders: append(protocolHeaders, x402.HeaderPaymentID, echo.HeaderRetryAfter),
		MaxAge:        int((2 * time.Hour).Seconds()),
	})
}

// setResponseDefaults sets the headers and the write deadline that every response has.
func setResponseDefaults(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
		c.Response().Header().Set(echo.HeaderXContentTypeOptions, "nosniff")
		c.Response().Before(func() {
			// It fails only on a closed connection.
			_ = http.NewResponseController(c.Response().Writer).SetWriteDeadline(time.Now().Add(responseWriteTimeout))
		})
		return next(c)
	}
}

func limitHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		size := len(c.Request().RequestURI) + len(c.Request().Host)
		for name, values := range c.Request().Header {
			for _, value := range values {
				size += len(name) + len(value)
			}
		}
		if size > maxHeaderBytes {
			return newAPIError(http.StatusRequestHeaderFieldsTooLarge, "The headers are over the limit of %d bytes", maxHeaderBytes)
		}
		ctx := c.Request().Context()
		if err := membudget.FromContext(ctx).ReserveRequest(ctx, int64(size)); err != nil {
			return rejectUnreadRequest(c, err)
		}
		return next(c)
	}
}

// RequestRecorder records each request to the public server.
type RequestRecorder interface {
	RecordRequest(route string, status int, duration time.Duration)
}

// recordRequests writes a handler's error itself, since the status is known only after that.
func recordRequests(recorder RequestRecorder) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			startedAt := time.Now()
			defer func() {
				recorder.RecordRequest(cmp.Or(c.Path(), "unmatched"), c.Response().Status, time.Since(startedAt))
			}()
			if err := next(c); err != nil {
				c.Error(err)
			}
			return nil
		}
	}
}
