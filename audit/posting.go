package audit

import (
	"fmt"
	"time"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// Event is what an entry records. It is stored, and the trigger post_to_trail derives balances and trails from it.
type Event string

// The events that change the running totals of an agent, a seller or a paying wallet. Each needs a rule in post_to_trail.
const (
	EventCallPaid          Event = "call_paid"
	EventCallReversed      Event = "call_reversed"
	EventCallRefunded      Event = "call_refunded"
	EventPrepaidDebited    Event = "prepaid_debited"
	EventPrepaidRefunded   Event = "prepaid_refunded"
	EventShareEarned       Event = "share_earned"
	EventShareReversed     Event = "share_reversed"
	EventDepositCredited   Event = "deposit_credited"
	EventDepositReassigned Event = "deposit_reassigned"
	EventAccountDebited    Event = "account_debited"
	EventAccountCredited   Event = "account_credited"
)

// The events that involve only the operator's accounts.
const (
	EventDepositPaid        Event = "deposit_paid"
	EventDepositReversed    Event = "deposit_reversed"
	EventRevenueEarned      Event = "revenue_earned"
	EventRefundOwed         Event = "refund_owed"
	EventTransferFunded     Event = "transfer_funded"
	EventTransferSent       Event = "transfer_sent"
	EventTransferWrittenOff Event = "transfer_written_off"
	EventShortfall          Event = "shortfall"
	EventExternalTransfer   Event = "external_transfer"
)

// Entry moves an amount between two accounts. An entry of zero is not posted.
type Entry struct {
	Event         Event
	Debit, Credit Account
	Amount        usdc.Amount
}

// PostedEntry is a stored Entry.
type PostedEntry struct {
	ID        int64       `json:"entry_id"`
	At        time.Time   `json:"booked_at"`
	PaymentID PaymentID   `json:"payment_id"`
	Debit     Account     `json:"debit"`
	Credit    Account     `json:"credit"`
	Amount    usdc.Amount `json:"amount"`
}

// BuildCreationEntries returns the entries that are posted when p is first stored.
func (p *Payment) BuildCreationEntries() []Entry {
	switch p.Kind {
	case KindPrepaid:
		return p.newEntries(EventPrepaidDebited, p.Account, Unearned)
	case KindWithdrawal, KindPayout:
		return p.newEntries(EventAccountDebited, p.Account, Outgoing)
	case KindGoodwill, KindSweep:
		return p.newEntries(EventTransferFunded, p.Account, Outgoing)
	case KindCredit:
		return p.newEntries(p.selectEvent(EventPrepaidRefunded, EventAccountCredited), Goodwill, p.Account)
	case KindInflow:
		return p.newEntries(EventExternalTransfer, WalletAccount(p.To), External)
	case KindOutflow:
		return p.newEntries(EventExternalTransfer, External, WalletAccount(p.From))
	case KindOwnTransfer:
		return p.newEntries(EventExternalTransfer, WalletAccount(p.To), WalletAccount(p.From))
	}
	return nil
}

// BuildTransitionEntries returns the entries that are posted when p moves from p.State to the state to.
// It is also the table of legal transitions, and fails for any other.
func (p *Payment) BuildTransitionEntries(to State) ([]Entry, error) {
	is := func(source, target State) bool { return p.State == source && to == target }
	isInbound, isCall, isPrepaid := p.Kind.IsInbound(), p.Kind == KindCall, p.Kind == KindPrepaid
	switch {
	case p.State == to, isInbound && is(Authorized, Failed), isCall && is(Authorized, Voided):
		return nil, nil
	case isInbound && is(Authorized, Settled):
		return p.newEntries(p.selectEvent(EventCallPaid, EventDepositPaid), WalletAccount(p.To), Unearned), nil
	case isInbound && is(Failed, RefundPending):
		return p.newEntries(p.selectEvent(EventCallPaid, EventDepositPaid), WalletAccount(p.To), RefundsOwed), nil
	case (isCall || isPrepaid) && is(Settled, Delivered):
		entries := []Entry{{EventRevenueEarned, Unearned, Revenue, p.Value - p.Share.Amount}}
		if p.Share.Amount > 0 {
			entries = append(entries, Entry{EventShareEarned, Unearned, SellerAccount(p.Share.Seller), p.Share.Amount})
		}
		return entries, nil
	case p.Kind == KindDeposit && is(Settled, Delivered) && p.Inclusion.Confirmed:
		return p.newEntries(EventDepositCredited, Unearned, p.Account), nil
	case isPrepaid && is(Settled, Refunded):
		return p.newEntries(EventPrepaidRefunded, Unearned, p.Account), nil
	case isCall && is(Settled, RefundPending):
		return p.newEntries(EventRefundOwed, Unearned, RefundsOwed), nil

	case isInbound && is(Settled, Reversed):
		return p.newEntries(p.selectEvent(EventCallReversed, EventDepositReversed), Unearned, WalletAccount(p.To)), nil
	case isInbound && is(RefundPending, Reversed):
		return p.newEntries(p.selectEvent(EventCallReversed, EventDepositReversed), RefundsOwed, WalletAccount(p.To)), nil
	case isCall && is(Delivered, Reversed):
		return []Entry{
			{EventCallReversed, Losses, WalletAccount(p.To), p.Value},
			{EventShareReversed, SellerAccount(p.Share.Seller), Losses, p.Share.Amount},
		}, nil

	case p.Kind == KindRefund && is(Authorized, Settled):
		return p.newEntries(p.selectEvent(EventCallRefunded, EventTransferSent), RefundsOwed, WalletAccount(p.From)), nil
	case p.Kind.IsOutbound() && is(Authorized, Settled):
		return p.newEntries(p.selectEvent(EventCallRefunded, EventTransferSent), Outgoing, WalletAccount(p.From)), nil
	case p.Kind == KindRefund && is(Authorized, WrittenOff):
		return p.newEntries(EventTransferWrittenOff, RefundsOwed, Unclaimed), nil
	case p.Kind.IsSequenced() && is(Authorized, WrittenOff):
		return p.newEntries(EventAccountCredited, Outgoing, p.Account), nil
	case p.Kind.IsOutbound() && is(Authorized, WrittenOff):
		return p.newEntries(EventTransferWrittenOff, Outgoing, p.Account), nil
	}
	return nil, fmt.Errorf("payment %s of kind %s has no transition from %s to %s", p.ID, p.Kind, p.State, to)
}

// newEntries returns a single entry of the payment's whole amount.
func (p *Payment) newEntries(event Event, debit, credit Account) []Entry {
	return []Entry{{event, debit, credit, p.Value}}
}

// selectEvent returns forCall if p is a call or refunds one, which is when it has a tool.
func (p *Payment) selectEvent(forCall, otherwise Event) Event {
	if p.Tool != "" {
		return forCall
	}
	return otherwise
}
