package admin

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/gateway/queryparams"
)

var (
	searchableStates = []audit.State{audit.Authorized, audit.Settled, audit.Delivered, audit.RefundPending, audit.Refunded, audit.Failed, audit.WrittenOff, audit.Reversed, audit.Voided}
	// The two kinds of call are omitted. They have no index, so a search for the rarer one would read every payment.
	searchableKinds = []audit.Kind{audit.KindDeposit, audit.KindRefund, audit.KindWithdrawal, audit.KindPayout,
		audit.KindGoodwill, audit.KindSweep, audit.KindCredit, audit.KindOwnTransfer, audit.KindInflow, audit.KindOutflow}
)

type paymentList struct {
	Payments   []audit.PaymentView `json:"payments"`
	NextCursor audit.PaymentID     `json:"next_cursor,omitzero"`
}

func (s *console) listPayments(c echo.Context) (any, error) {
	filter := audit.PaymentFilter{Limit: pageSize + 1}
	if err := parseQuery(c, queryparams.Parsers{
		"q":         filter.ParseQuery,
		"tool":      queryparams.Into(&filter.Tool, parseString),
		"state":     queryparams.Into(&filter.State, newEnumParser(searchableStates)),
		"kind":      queryparams.Into(&filter.Kind, newEnumParser(searchableKinds)),
		"from_date": queryparams.Into(&filter.From, parseStartOfDay),
		"to_date":   queryparams.Into(&filter.Until, parseEndOfDay),
		"cursor":    queryparams.Into(&filter.Before, audit.ParsePaymentID),
	}); err != nil {
		return nil, err
	}
	if !filter.Until.IsZero() && !filter.From.Before(filter.Until) {
		return nil, newAPIError(http.StatusBadRequest, "Invalid from_date: it is after to_date")
	}
	payments, err := s.config.Payments.ListPayments(c.Request().Context(), filter)
	payments, hasMore := truncateRows(payments, pageSize)
	list := paymentList{Payments: mapSlice(payments, (*audit.Payment).View)}
	if hasMore {
		list.NextCursor = payments[pageSize-1].ID
	}
	return list, err
}

type paymentDetail struct {
	Payment  audit.PaymentView   `json:"payment"`
	Refund   *audit.PaymentView  `json:"refund,omitempty"`
	Timeline []timelineEvent     `json:"timeline"`
	Entries  []audit.PostedEntry `json:"entries"`
	Actions  []audit.Action      `json:"actions"`
	// JoinedTo is the call that a voided payment joined. It is zero for a payment that was voided after its own run.
	JoinedTo        audit.PaymentID `json:"-"`
	IsRefundBlocked bool            `json:"-"`
	// AvailableActions are those that apply to its state. The Operator validates each again.
	AvailableActions []audit.ActionKind `json:"-"`
}

func (s *console) getPayment(c echo.Context) (any, error) {
	id, err := audit.ParsePaymentID(getPathParameter(c, "id"))
	if err != nil {
		return nil, newAPIError(http.StatusNotFound, "%v", err)
	}
	ctx := c.Request().Context()
	p, err := s.config.Payments.GetPayment(ctx, id)
	if err != nil {
		return nil, err
	}
	detail, ids, latest := paymentDetail{Payment: p.View(), JoinedTo: p.JoinedTo}, []audit.PaymentID{id}, p
	refund, err := s.config.Payments.GetRefund(ctx, id)
	if err == nil {
		detail.IsRefundBlocked = refund.IsBlocked()
		detail.Refund, ids, latest = new(refund.View()), append(ids, refund.ID), refund
	} else if !errors.Is(err, audit.ErrNotFound) {
		return nil, err
	}
	detail.Entries, err = s.config.Payments.ListEntries(ctx, ids...)
	if err != nil {
		return nil, err
	}
	// An action on a refund is recorded under the payment that it refunds.
	if !p.RefundOf.IsZero() {
		id = p.RefundOf
	}
	detail.Actions, err = s.config.Actions.ListActions(ctx, id.String(), maxListSize)
	detail.Timeline, detail.AvailableActions = detail.buildTimeline(), listAvailableActions(&latest)
	return detail, err
}

func listAvailableActions(p *audit.Payment) []audit.ActionKind {
	switch {
	case p.IsBlocked() && !p.WriteOffRequested:
		return []audit.ActionKind{audit.RetryAction, audit.WriteOffAction}
	case p.Kind.IsOutbound() && p.State == audit.Authorized:
		return []audit.ActionKind{audit.RetryAction}
	case p.State == audit.Delivered && p.Kind != audit.KindDeposit:
		return []audit.ActionKind{audit.GoodwillAction}
	}
	return nil
}
