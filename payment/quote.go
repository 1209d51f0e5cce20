package payment

import (
	"context"
	"errors"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/challenge"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
)

// Quote is the current terms of a tool, or those of a deposit.
type Quote struct {
	// Subject is the tool's name, or names the account of a deposit. A challenge is valid for its subject alone.
	Subject string
	Price   usdc.Amount
	// SellerFraction of the amount paid goes to Seller, rounded down.
	Seller         common.Address
	SellerFraction decimal.Decimal
	// Flow is the tool's payment_flow, and RunTimeout its timeout.
	Flow       Flow
	RunTimeout time.Duration
}

// GetSellerShare returns the seller's part of the amount paid.
func (q Quote) GetSellerShare(paid usdc.Amount) audit.SellerShare {
	if q.Seller == (common.Address{}) {
		return audit.SellerShare{}
	}
	return audit.SellerShare{Seller: q.Seller, Amount: paid.Share(q.SellerFraction)}
}

// Quoter stores the price of each challenge under a memo, so that a payment is verified against the price that it was quoted.
type Quoter struct {
	challenges *challenge.Store
	payTo      common.Address
}

// NewQuoter returns a Quoter for payments to payTo.
func NewQuoter(challenges *challenge.Store, payTo common.Address) *Quoter {
	return &Quoter{challenges: challenges, payTo: payTo}
}

// TTL is how long a challenge can be paid.
func (q *Quoter) TTL() time.Duration { return q.challenges.TTL() }

// CheckReady returns an *UnavailableError if no challenge can be issued. It does no I/O.
func (q *Quoter) CheckReady() error {
	if err := q.challenges.CheckReady(); err != nil {
		return NewChallengeStoreError(err)
	}
	return nil
}

// IssueChallenge stores the subject and price of quote, and returns their memo.
func (q *Quoter) IssueChallenge(ctx context.Context, quote Quote) (x402.Memo, error) {
	memo, err := q.challenges.Issue(ctx, quote.Subject, quote.Price, q.payTo)
	if err != nil {
		return "", NewChallengeStoreError(err)
	}
	return x402.Memo(memo), nil
}

// FindQuotedPrice returns the price that was stored under memo for subject.
func (q *Quoter) FindQuotedPrice(ctx context.Context, memo x402.Memo, subject string) (usdc.Amount, error) {
	issued, err := q.challenges.Find(ctx, string(memo))
	switch {
	case errors.Is(err, challenge.ErrUnknown):
		return 0, x402.Rejectf(x402.ChallengeExpired, "the memo is unknown, or its challenge has expired")
	case err != nil:
		return 0, NewChallengeStoreError(err)
	case issued.Subject != subject || issued.Recipient != q.payTo:
		return 0, x402.Rejectf(x402.MemoMismatch, "the memo was issued for another tool, account or recipient")
	}
	return issued.Amount, nil
}
