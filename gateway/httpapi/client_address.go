package httpapi

import (
	"net"
	"net/http"
	"net/netip"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/gateway/ratelimit"
	"github.com/tollgate/tollgate/payment/evm/rpcbudget"
)

// NewClientIPExtractor returns a function that finds a request's client address. It trusts only the entries
// of X-Forwarded-For that a trusted proxy wrote, where Echo's default would trust every private address.
func NewClientIPExtractor(trusted []netip.Prefix) func(*http.Request) string {
	options := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, prefix := range trusted {
		options = append(options, echo.TrustIPRange(&net.IPNet{IP: prefix.Addr().AsSlice(), Mask: net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen())}))
	}
	return echo.ExtractIPFromXFFHeader(options...)
}

func getClientAddress(c echo.Context) netip.Addr {
	ip, _ := netip.ParseAddr(c.RealIP())
	return ip
}

// limitByIP counts the request against its address, and attributes to that address the RPC calls that it causes.
func limitByIP(limiter *ratelimit.Limiter) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			address := getClientAddress(c)
			if err := limiter.AllowIP(c.Request().Context(), address); err != nil {
				return err
			}
			ctx, request := rpcbudget.StartRequest(c.Request().Context(), ratelimit.GetHostAddress(address))
			defer request.End()
			c.SetRequest(c.Request().WithContext(ctx))
			return next(c)
		}
	}
}
