package admin

import (
	"fmt"
	"slices"
	"time"

	"github.com/tollgate/tollgate/audit"
)

type timelineEvent struct {
	At     time.Time `json:"at"`
	Name   string    `json:"what"`
	Detail string    `json:"detail,omitempty"`
}

func (d *paymentDetail) buildTimeline() []timelineEvent {
	p := d.Payment
	events := []timelineEvent{{p.CreatedAt, "Opened", ""}, {p.SettledAt, "Settled", formatInclusion(p)}, {p.DeliveredAt, "Delivered", ""}}
	for _, entry := range d.Entries {
		switch {
		case entry.Credit == audit.RefundsOwed:
			events = append(events, timelineEvent{entry.At, "Refund owed", p.Cause})
		case p.Kind == audit.KindPrepaid && entry.Credit == p.Account:
			events = append(events, timelineEvent{entry.At, "Credited back", p.Cause})
		case entry.Credit == audit.Unclaimed, entry.Debit == audit.Outgoing && entry.Credit == p.Account:
			events = append(events, timelineEvent{entry.At, "Written off", ""})
		case entry.Debit == audit.Losses:
			events = append(events, timelineEvent{entry.At, "Posted as a loss", p.Cause})
		}
	}
	if refund := d.Refund; refund != nil && refund.Kind.IsOutbound() {
		events = append(events, timelineEvent{refund.CreatedAt, "Refund signed", ""}, timelineEvent{refund.SettledAt, "Refunded on chain", formatInclusion(*refund)})
	}
	for _, action := range d.Actions {
		events = append(events, timelineEvent{action.At, "Operator: " + labelsByKind[action.Kind].Title, action.Reason})
	}
	events = slices.DeleteFunc(events, func(e timelineEvent) bool { return e.At.IsZero() })
	slices.SortStableFunc(events, func(a, b timelineEvent) int { return a.At.Compare(b.At) })
	return events
}

func formatInclusion(p audit.PaymentView) string {
	switch {
	case p.Block == 0:
		return ""
	case p.Confirmed:
		return fmt.Sprintf("block %d, confirmed", p.Block)
	}
	return fmt.Sprintf("block %d, not confirmed yet", p.Block)
}
