package admin

import (
	"context"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
)

// transferQueue lists the pending outbound transfers, and the payments whose refunds are not created yet, oldest first.
type transferQueue struct {
	Transfers []pendingTransfer `json:"owing"`
	HasMore   bool              `json:"more"`
}

type pendingTransfer struct {
	audit.PaymentView
	AgeSeconds int64 `json:"age_seconds"`
	// IsBlocked means that Cause is what blocks the transfer. Otherwise Cause is why a refund is due.
	IsBlocked        bool               `json:"stuck"`
	AvailableActions []audit.ActionKind `json:"-"`
}

func (s *console) loadTransferQueue(ctx context.Context) (transferQueue, error) {
	pending, err := s.config.Transfers.ListPendingOutbound(ctx, maxListSize+1)
	pending, hasMore := truncateRows(pending, maxListSize)
	return transferQueue{mapSlice(pending, func(p *audit.Payment) pendingTransfer {
		return pendingTransfer{p.View(), int64(time.Since(p.CreatedAt) / time.Second), p.IsBlocked(), listAvailableActions(p)}
	}), hasMore}, err
}

func (s *console) listPendingTransfers(c echo.Context) (any, error) {
	return s.loadTransferQueue(c.Request().Context())
}
