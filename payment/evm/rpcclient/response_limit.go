package rpcclient

import (
	"context"
	"net/http"
)

type responseLimitKey struct{}

// withResponseLimit makes a call fail once its response exceeds maxBytes.
func withResponseLimit(ctx context.Context, maxBytes int64) context.Context {
	return context.WithValue(ctx, responseLimitKey{}, maxBytes)
}

// limitedTransport applies the response limit in a request's context, if there is one.
type limitedTransport struct{ http.RoundTripper }

func (l limitedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.RoundTripper.RoundTrip(request)
	if limit, limited := request.Context().Value(responseLimitKey{}).(int64); limited && err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, limit)
	}
	return response, err
}
