package proxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/tollgate/tollgate/tools/membudget"
)

// A body of unknown length is read in chunks that double in size.
const (
	minChunkBytes = 1 << 10
	maxChunkBytes = 1 << 20
)

// readBody reads a response of up to limit bytes, and reserves each buffer in the memory budget before it allocates it.
func readBody(ctx context.Context, response *http.Response, limit int64) ([]byte, error) {
	if response.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	if response.ContentLength < 0 {
		return readChunks(ctx, http.MaxBytesReader(nil, response.Body, limit))
	}
	if err := membudget.ReserveResult(ctx, response.ContentLength); err != nil {
		return nil, err
	}
	body := make([]byte, response.ContentLength)
	_, err := io.ReadFull(response.Body, body)
	return body, err
}

func readChunks(ctx context.Context, reader io.Reader) ([]byte, error) {
	var chunks [][]byte
	for size := minChunkBytes; ; size = min(2*size, maxChunkBytes) {
		if err := membudget.ReserveResult(ctx, int64(size)); err != nil {
			return nil, err
		}
		// io.ReadFull would report the body's end and a broken connection as the same error.
		chunk, length := make([]byte, size), 0
		for length < size {
			byteCount, err := reader.Read(chunk[length:])
			length += byteCount
			if errors.Is(err, io.EOF) {
				return bytes.Join(append(chunks, chunk[:length]), nil), nil
			} else if err != nil {
				return nil, err
			}
		}
		chunks = append(chunks, chunk)
	}
}
