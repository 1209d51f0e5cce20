// Package proxy runs a tool by sending its arguments to an HTTP upstream.
package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tollgate/tollgate/tools"
	"github.com/tollgate/tollgate/tools/membudget"
)

// MaxOutputBytes is the largest response that an upstream may send, after decompression.
const MaxOutputBytes = 8 << 20

const (
	maxErrorBodyBytes = 64 << 10
	// maxRetainedBodyBytes is the largest copy of its arguments that a call keeps while its payment settles.
	maxRetainedBodyBytes = 4 << 10
	streamBufferBytes    = 16 << 10
	maxHeaderBytes       = 64 << 10
	// All paid calls that settle in one block start together, and the next block reuses their connections.
	maxIdlePerHost = 4096
	// Node, uvicorn and Apache close idle connections after five seconds. A request that races
	// with the close cannot be retried, so the client closes first.
	idleTimeout = 4 * time.Second
)

// A custom dialer restricts the client to HTTP/1.1, where net/http retries a POST only if no byte was written.
// Over HTTP/2 it also retries after some stream resets, when the tool may have run.
var httpClient = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout:    10 * time.Second,
		MaxIdleConnsPerHost:    maxIdlePerHost,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
	},
}

type endpoint struct {
	mapping  mapping
	header   http.Header
	redactor redactor
}

// New returns the Prepare of a tool served by upstream, which must have passed Check.
// It drops any header that CheckHeader rejects.
func New(upstream Upstream) tools.Prepare {
	e := &endpoint{mapping: newMapping(upstream), header: http.Header{"User-Agent": {"tollgate"}}, redactor: newRedactor(upstream)}
	for name, value := range upstream.Headers {
		if CheckHeader(name, value) == nil {
			e.header.Set(name, value)
		}
	}
	return func(arguments json.RawMessage) (tools.Run, error) {
		mapped, err := e.mapping.buildRequest(arguments, maxRetainedBodyBytes)
		if err != nil {
			return nil, err
		}
		if mapped.bodyBytes > maxRetainedBodyBytes && !e.mapping.forwardsArguments() {
			return e.encodeOnRun(arguments, mapped.bodyBytes), nil
		}
		return func(ctx context.Context, caller tools.Caller) (tools.Output, error) {
			return e.sendRequest(ctx, mapped.requestURL, mapped.body, caller)
		}, nil
	}
}

// encodeOnRun returns a Run that builds the upstream's body again, within the memory budget.
// Until then the call holds only its arguments, of which a form can be hundreds of times the size.
func (e *endpoint) encodeOnRun(arguments json.RawMessage, bodyBytes int) tools.Run {
	return func(ctx context.Context, caller tools.Caller) (tools.Output, error) {
		if err := membudget.ReserveResult(ctx, int64(bodyBytes)); err != nil {
			return tools.Output{}, err
		}
		mapped, err := e.mapping.buildRequest(arguments, bodyBytes)
		if err != nil {
			return tools.Output{}, err
		}
		return e.sendRequest(ctx, mapped.requestURL, mapped.body, caller)
	}
}

func (e *endpoint) sendRequest(ctx context.Context, address string, body []byte, caller tools.Caller) (tools.Output, error) {
	request, err := http.NewRequestWithContext(ctx, e.mapping.method, address, bytes.NewReader(body))
	if err != nil {
		return tools.Output{}, errors.New("the upstream's URL is not valid")
	}
	disableRetry(request)
	request.Header = e.header.Clone()
	if body != nil && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", contentTypes[e.mapping.encoding])
	}
	if host := e.header.Get("Host"); host != "" {
		request.Host = host
	}
	if caller.Payer != "" {
		request.Header.Set(PayerHeader, caller.Payer)
	}
	if caller.PaymentID != "" {
		request.Header.Set(PaymentIDHeader, caller.PaymentID)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return tools.Output{}, e.newFailure(0, "the tool's upstream did not respond", err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return tools.Output{}, e.convertErrorResponse(response)
	}
	return e.readOutput(response, caller.Stream)
}

// disableRetry prevents net/http from retrying a GET, HEAD or OPTIONS when its reused connection fails.
// net/http never retries a request whose body it cannot rewind, even an empty one.
func disableRetry(request *http.Request) {
	if request.Method != http.MethodGet && request.Method != http.MethodHead && request.Method != http.MethodOptions {
		return
	}
	request.GetBody = nil
	if request.ContentLength == 0 {
		// With "identity", the empty body adds no header to the request.
		request.Body, request.TransferEncoding = io.NopCloser(strings.NewReader("")), []string{"identity"}
	}
}

func (e *endpoint) readOutput(response *http.Response, stream tools.Stream) (tools.Output, error) {
	status, contentType := response.StatusCode, response.Header.Get("Content-Type")
	if status == http.StatusNoContent || status == http.StatusResetContent || e.mapping.method == http.MethodHead {
		return tools.Output{}, nil
	}
	mediaType, _, _ := mime.ParseMediaType(contentType)
	if mediaType == "text/event-stream" {
		return tools.Output{}, e.forwardStream(response, stream)
	}
	body, err := readBody(response.Request.Context(), response, MaxOutputBytes)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return tools.Output{}, e.newFailure(status, fmt.Sprintf("the tool's output is over %d MiB", MaxOutputBytes>>20), nil)
	}
	if err != nil {
		return tools.Output{}, e.newFailure(status, "the tool's output was truncated", err)
	}
	if IsJSON(mediaType) && !tools.ValidJSON(body) {
		return tools.Output{}, e.newFailure(status, "the tool's output is not valid JSON", nil)
	}
	if contentType == "" {
		contentType = "application/octet-stream"
	}
	return tools.Output{ContentType: contentType, Body: body}, nil
}

func (e *endpoint) convertErrorResponse(response *http.Response) *tools.Failure {
	status := response.StatusCode
	failure := e.newFailure(status, fmt.Sprintf("the tool's upstream answered %d", status), nil)
	// 401 concerns the operator's credentials and 429 the operator's quota.
	failure.CallerAtFault = status/100 == 4 && status != http.StatusUnauthorized && status != http.StatusTooManyRequests
	if !failure.CallerAtFault {
		return failure
	}
	// A truncated body is not shown, because it could end in a partial secret that the redactor would miss.
	if body, err := readBody(response.Request.Context(), response, maxErrorBodyBytes); err == nil {
		failure.UpstreamMessage = e.redactor.forCaller.Replace(extractErrorMessage(body))
	}
	return failure
}

func (e *endpoint) newFailure(status int, summary string, cause error) *tools.Failure {
	text := summary
	if cause != nil {
		if withURL, ok := errors.AsType[*url.Error](cause); ok {
			cause = withURL.Err
		}
		text = e.redactor.forLog.Replace(cause.Error())
	}
	return &tools.Failure{UpstreamStatus: status, Summary: summary, Cause: errors.New(text)}
}

// IsJSON reports whether mediaType, in lower case and without parameters, requires the body to be one JSON value.
func IsJSON(mediaType string) bool {
	return mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
}
