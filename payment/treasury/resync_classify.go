package treasury

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment"
)

// maxSkippedSequences ends a search through all agents after this many consecutive unused nonces. Only a write-off skips one.
const maxSkippedSequences = 3

// unknownTool names the tool of a lost call whose price several tools share.
const unknownTool = "(unknown)"

// resyncState is the restored database's accounts, updated as lost transfers are attributed to them.
type resyncState struct {
	quotesByPrice map[usdc.Amount][]payment.Quote
	destinations  map[common.Address]map[audit.Account]*audit.Destination
	// balances has every agent. Each is net of its shortfalls, so it is negative while the account lacks a deposit.
	balances map[audit.Account]usdc.Amount
}

func newResyncState(quotes []payment.Quote, destinations []audit.AccountDestination, balances map[audit.Account]usdc.Amount) *resyncState {
	s := &resyncState{
		quotesByPrice: make(map[usdc.Amount][]payment.Quote), balances: balances,
		destinations: make(map[common.Address]map[audit.Account]*audit.Destination),
	}
	for _, quote := range quotes {
		s.quotesByPrice[quote.Price] = append(s.quotesByPrice[quote.Price], quote)
	}
	for _, d := range destinations {
		*s.getDestination(d.Account, d.Wallet) = d.Destination
		if d.Account.Agent() != "" {
			s.balances[d.Account] -= d.Shortfall
		}
	}
	return s
}

func (s *resyncState) getDestination(account audit.Account, wallet common.Address) *audit.Destination {
	if s.destinations[wallet] == nil {
		s.destinations[wallet] = make(map[audit.Account]*audit.Destination)
	}
	if s.destinations[wallet][account] == nil {
		s.destinations[wallet][account] = &audit.Destination{Wallet: wallet}
	}
	return s.destinations[wallet][account]
}

// counterparty is the lost transfers from and to one wallet that have not been attributed yet.
type counterparty struct {
	wallet   common.Address
	inflows  []*audit.Payment
	outflows map[usdc.Nonce]*audit.Payment
	// withdrawn is the total of its lost withdrawals from each account.
	withdrawn map[audit.Account]usdc.Amount
}

// classifyTransfers changes each inflow and outflow of transfers into the deposit, call, withdrawal or payout that it was.
// Refunded payments and their refunds, calls with no seller, and sweeps stay inflows and outflows.
func (s *resyncState) classifyTransfers(transfers []audit.Payment) {
	parties := groupByCounterparty(transfers)
	for _, party := range parties {
		party.removeRefundedPayments()
		s.matchOutflows(party)
	}
	// Every withdrawal has lowered its account's balance by now, whichever wallet it went to.
	for _, party := range parties {
		for _, account := range slices.Sorted(maps.Keys(s.destinations[party.wallet])) {
			s.coverWithdrawals(party, account)
		}
		s.assignHoldingDeposits(party)
		for _, p := range party.inflows {
			s.attributeCall(p)
		}
	}
}

func groupByCounterparty(transfers []audit.Payment) []*counterparty {
	parties := make(map[common.Address]*counterparty)
	getParty := func(wallet common.Address) *counterparty {
		if parties[wallet] == nil {
			parties[wallet] = &counterparty{wallet: wallet, outflows: make(map[usdc.Nonce]*audit.Payment), withdrawn: make(map[audit.Account]usdc.Amount)}
		}
		return parties[wallet]
	}
	for i := range transfers {
		p := &transfers[i]
		switch p.Kind {
		case audit.KindInflow:
			party := getParty(p.From)
			party.inflows = append(party.inflows, p)
		case audit.KindOutflow:
			getParty(p.To).outflows[p.Nonce] = p
		}
	}
	return slices.SortedFunc(maps.Values(parties), func(a, b *counterparty) int { return bytes.Compare(a.wallet[:], b.wallet[:]) })
}

func (party *counterparty) removeRefundedPayments() {
	party.inflows = slices.DeleteFunc(party.inflows, func(p *audit.Payment) bool {
		nonce := payment.RefundNonce(p.Authorization)
		_, isRefunded := party.outflows[nonce]
		delete(party.outflows, nonce)
		return isRefunded
	})
}

// matchOutflows finds the account of each payout and withdrawal from its nonce, which is a hash of that account.
func (s *resyncState) matchOutflows(party *counterparty) {
	s.matchSequence(party, audit.KindPayout, audit.SellerAccount(party.wallet), nonceLookahead)
	for account := range s.destinations[party.wallet] {
		s.matchSequence(party, audit.KindWithdrawal, account, nonceLookahead)
	}
	for account := range s.balances {
		if len(party.outflows) == 0 {
			return
		}
		s.matchSequence(party, audit.KindWithdrawal, account, maxSkippedSequences)
	}
}

func (s *resyncState) matchSequence(party *counterparty, kind audit.Kind, account audit.Account, maxSkipped uint64) {
	var next uint64
	if known := s.destinations[party.wallet][account]; known != nil {
		next = known.NextSequence
	}
	for sequence := next; sequence < next+maxSkipped && len(party.outflows) > 0; sequence++ {
		p := party.outflows[deriveOutboundNonce(account, party.wallet, sequence)]
		if p != nil {
			s.attributeOutflow(party, p, kind, account, sequence)
			next = sequence + 1
		}
	}
}

func (s *resyncState) attributeOutflow(party *counterparty, p *audit.Payment, kind audit.Kind, account audit.Account, sequence uint64) {
	p.Kind, p.Account, p.Sequence = kind, account, sequence
	delete(party.outflows, p.Nonce)
	destination := s.getDestination(account, party.wallet)
	destination.NextSequence = sequence + 1
	if kind == audit.KindWithdrawal {
		destination.Withdrawable -= p.Value
		s.balances[account] -= p.Value
		party.withdrawn[account] += p.Value
	}
}

func (s *resyncState) attributeDeposit(party *counterparty, p *audit.Payment, account audit.Account) {
	p.Kind, p.Account = audit.KindDeposit, account
	s.getDestination(account, party.wallet).Withdrawable += p.Value
	s.balances[account] += p.Value
	party.inflows = slices.DeleteFunc(party.inflows, func(other *audit.Payment) bool { return other == p })
}

// coverWithdrawals gives account as many of the wallet's inflows as its withdrawals prove it to have had:
// a wallet is never sent more than it deposited, nor more than the balance.
func (s *resyncState) coverWithdrawals(party *counterparty, account audit.Account) {
	if account.Agent() == "" {
		return
	}
	destination := s.getDestination(account, party.wallet)
	uncovered := party.withdrawn[account] + destination.Shortfall
	for {
		deficit := max(-destination.Withdrawable, min(-s.balances[account], uncovered))
		candidates := slices.DeleteFunc(slices.Clone(party.inflows), func(p *audit.Payment) bool { return p.Value < payment.MinDeposit })
		if deficit <= 0 || len(candidates) == 0 {
			return
		}
		// An amount that is no tool's price is preferred, and then the smallest that covers the deficit, or else the largest.
		best := slices.MinFunc(candidates, func(a, b *audit.Payment) int {
			return cmp.Or(cmp.Compare(min(len(s.quotesByPrice[a.Value]), 1), min(len(s.quotesByPrice[b.Value]), 1)),
				cmp.Compare(min(b.Value, deficit), min(a.Value, deficit)), cmp.Compare(a.Value, b.Value))
		})
		s.attributeDeposit(party, best, account)
		uncovered -= best.Value
	}
}

// assignHoldingDeposits attributes the wallet's remaining deposits to its holding agent, less what the wallet withdrew from agents
// that the database lacks. Such a withdrawal is an outflow of unknown nonce that the wallet's inflows cover.
func (s *resyncState) assignHoldingDeposits(party *counterparty) {
	account := audit.HoldingAgent(party.wallet).Account()
	var available usdc.Amount
	for _, p := range slices.Clone(party.inflows) {
		if p.Value < payment.MinDeposit {
			continue
		}
		available += p.Value
		if len(s.quotesByPrice[p.Value]) == 0 {
			s.attributeDeposit(party, p, account)
		}
	}
	outflows := slices.SortedFunc(maps.Values(party.outflows), func(a, b *audit.Payment) int {
		return cmp.Or(cmp.Compare(a.Inclusion.Block, b.Inclusion.Block), cmp.Compare(a.Inclusion.LogIndex, b.Inclusion.LogIndex))
	})
	for _, p := range outflows {
		if p.Value <= available {
			available -= p.Value
			s.attributeOutflow(party, p, audit.KindWithdrawal, account, s.getDestination(account, party.wallet).NextSequence)
		}
	}
	s.coverWithdrawals(party, account)
}

// attributeCall gives the seller its share of p if every tool of that price has the same seller and share.
func (s *resyncState) attributeCall(p *audit.Payment) {
	quotes := s.quotesByPrice[p.Value]
	if len(quotes) == 0 {
		return
	}
	share := quotes[0].GetSellerShare(p.Value)
	if share.Amount == 0 || slices.ContainsFunc(quotes, func(quote payment.Quote) bool { return quote.GetSellerShare(p.Value) != share }) {
		return
	}
	p.Kind, p.Share, p.Tool = audit.KindCall, share, quotes[0].Subject
	if len(quotes) > 1 {
		p.Tool = unknownTool
	}
}
