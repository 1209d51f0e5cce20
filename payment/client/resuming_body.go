package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"net/http"
	"sync"
)

// resumingBody is the body of a paid 200. When its connection breaks, it sends the same payment again
// and continues after the bytes that the application has already read.
type resumingBody struct {
	request   *paidRequest
	readCount int64
	readHash  maphash.Hash
	retries   *backoff
	// connectionErr is the error of the current connection. finalErr ends the body.
	connectionErr, finalErr error

	// mutex guards the fields below, since Close may interrupt Read.
	mutex        sync.Mutex
	current      io.ReadCloser
	closed       bool
	cancelResume context.CancelFunc
}

func (b *resumingBody) Read(buffer []byte) (int, error) {
	for b.finalErr == nil {
		if b.connectionErr != nil {
			b.finalErr = b.resume()
			continue
		}
		count, err := b.current.Read(buffer)
		if count > 0 {
			b.readCount += int64(count)
			b.retries = nil
			_, _ = b.readHash.Write(buffer[:count]) // never fails
		}
		if err == nil || errors.Is(err, io.EOF) {
			return count, err
		}
		b.connectionErr = err
		if count > 0 {
			return count, nil
		}
	}
	return 0, b.finalErr
}

// resume replaces the broken connection, or returns the error that ends the body.
func (b *resumingBody) resume() error {
	ctx, cancel := context.WithCancel(b.request.original.Context())
	if !b.disconnect(cancel) {
		return b.connectionErr
	}
	err := b.reconnect(ctx)
	if _, failed := errors.AsType[*StreamError](err); err == nil || failed {
		return err
	}
	if !b.disconnect(cancel) {
		return b.connectionErr
	}
	return b.request.recordInterruption(fmt.Errorf("response body is truncated after %d bytes (%w): %w", b.readCount, b.connectionErr, err))
}

func (b *resumingBody) reconnect(ctx context.Context) error {
	b.retries = cmp.Or(b.retries, &backoff{timeout: b.request.transport.retryFor()})
	delay, ok := b.retries.nextDelay(nil)
	if !ok {
		return errors.New("RetryFor allows no further attempt")
	}
	if err := sleep(ctx, delay); err != nil {
		return err
	}
	response, err := b.request.sendUntilFinal(ctx, b.retries)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		if body, err := bufferBody(response); err == nil && ReportsRefund(body) {
			return &StreamError{Data: string(body), Refunded: true}
		}
		return fmt.Errorf("retry returned status %d", response.StatusCode)
	}
	b.mutex.Lock()
	b.current = response.Body
	b.mutex.Unlock()
	var prefixHash maphash.Hash
	prefixHash.SetSeed(b.readHash.Seed())
	_, err = io.CopyN(&prefixHash, response.Body, b.readCount)
	if errors.Is(err, io.EOF) || err == nil && prefixHash.Sum64() != b.readHash.Sum64() {
		return errors.New("retry returned a different body")
	}
	// If this connection broke too, Read resumes again.
	b.connectionErr = err
	return nil
}

// disconnect closes the current connection, stores the next one's cancel function, and reports whether the application still has the body open.
func (b *resumingBody) disconnect(cancel context.CancelFunc) (open bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.current.Close()
	if b.cancelResume != nil {
		b.cancelResume()
	}
	b.current, b.cancelResume = http.NoBody, cancel
	if b.closed {
		cancel()
	}
	return !b.closed
}

func (b *resumingBody) Close() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.closed = true
	if b.cancelResume != nil {
		b.cancelResume()
	}
	return b.current.Close()
}
