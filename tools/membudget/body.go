package membudget

import (
	"bytes"
	"context"
	"io"
)

// bodyPrefixBytes of a body must arrive before any bytes are reserved, so a Content-Length alone reserves nothing.
const bodyPrefixBytes = 16 << 10

// Body describes a request body for ReadBody.
type Body struct {
	// Reader must return an error after more than Limit bytes.
	Reader io.Reader
	// Length is the declared length, at most Limit, or negative if there is none.
	Length, Limit int64
	// CopyCount is how many copies of the body the request holds at once, the first included.
	CopyCount int64
}

// ReadBody reads a whole body and reserves its size. The error is an *ExhaustedError or the reader's.
// The size is reserved in one step, so uploads cannot deadlock on partial reservations.
func (r *Reservation) ReadBody(ctx context.Context, body Body) (data []byte, err error) {
	maxLength := body.Length
	if maxLength < 0 {
		maxLength = body.Limit
	}
	if r.conn != nil {
		r.conn.setUploadSize(maxLength)
		defer func() {
			if r.conn.endUpload(err == nil) {
				data, err = nil, &ExhaustedError{Capacity: r.budget.capacity}
			}
		}()
	}
	// The extra byte distinguishes a body of exactly bodyPrefixBytes from a longer one.
	prefix, err := io.ReadAll(io.LimitReader(body.Reader, bodyPrefixBytes+1))
	if err != nil {
		return nil, err
	}
	if len(prefix) <= bodyPrefixBytes {
		return prefix, r.ReserveRequest(ctx, int64(len(prefix))*body.CopyCount)
	}
	c, err := r.reserveRequest(ctx, maxLength*body.CopyCount)
	if err != nil {
		return nil, err
	}
	if body.Length >= 0 {
		data = make([]byte, body.Length)
		_, err = io.ReadFull(body.Reader, data[copy(data, prefix):])
		return data, err
	}
	data, err = io.ReadAll(io.MultiReader(bytes.NewReader(prefix), body.Reader))
	unused := (maxLength - int64(len(data))) * body.CopyCount
	r.requestBytes.Add(-unused)
	r.budget.shrink(r, c, unused)
	return data, err
}
