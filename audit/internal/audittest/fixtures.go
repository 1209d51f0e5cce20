package audittest

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/payments"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// NewHash returns a random hash.
func NewHash() (hash common.Hash) {
	rand.Read(hash[:])
	return hash
}

// NewCall returns an authorized call of 1000 units that is not stored.
func NewCall() *audit.Payment {
	return &audit.Payment{
		ID: audit.NewPaymentID(), Network: audit.PrimaryNetwork, Kind: audit.KindCall, State: audit.Authorized, Tool: "echo", LeaseOwner: 1,
		Authorization: usdc.Authorization{From: Payer, To: PayTo, Value: 1000, Nonce: usdc.Nonce(NewHash())}, Signature: []byte{1},
	}
}

// Claim stores p with a lease of one hour, and returns it.
func Claim(t T, store *payments.Store, p *audit.Payment) *audit.Payment {
	t.Helper()
	RequireEqual(t, "claim status", Must(store.ClaimPayment(audit.ClaimRequest{Payment: p, Lease: time.Hour}))(t).Status, audit.Claimed)
	return p
}

// NewJournalEntry returns a transaction of Relayer that contains members.
func NewJournalEntry(nonce uint64, members ...audit.BatchMember) audit.JournalEntry {
	return audit.JournalEntry{Sender: Relayer, Nonce: nonce, Attempt: audit.Attempt{Hash: NewHash(), Signed: []byte{1}}, Members: members, LastUnusedBlock: 7}
}

// The start and end of the month that InsertFebruaryLedger covers.
var (
	February = time.Date(2024, time.February, 1, 0, 0, 0, 0, time.UTC)
	March    = time.Date(2024, time.March, 1, 0, 0, 0, 0, time.UTC)
)

// InsertFebruaryLedger writes payments, entries and gas in February 2024 and at both its boundaries. The stores cannot backdate them.
func InsertFebruaryLedger(t testing.TB, pool *pgxpool.Pool) {
	type posting struct {
		credit audit.Account
		amount int64
	}
	insert := func(kind audit.Kind, block int, at time.Time, postings ...posting) {
		id, total := audit.NewPaymentID(), int64(0)
		for _, p := range postings {
			total += p.amount
		}
		Must(pool.Exec(t.Context(), `INSERT INTO payments (id, kind, state, payer, payee, amount, nonce, tx_hash, block_number, tool)
			VALUES ($1, $2, 'delivered', $3, $4, $5, $6, $6, $7, CASE WHEN $2 = 'call' THEN '-a1' ELSE '' END)`,
			id, string(kind), Payer[:], PayTo[:], total, NewHash().Bytes(), block))(t)
		const insertEntry = `INSERT INTO entries (booked_at, payment_id, debit, credit, amount) VALUES ($1, $2, $3, $4, $5)`
		Must(pool.Exec(t.Context(), insertEntry, at, id, audit.WalletAccount(PayTo), audit.Unearned, total))(t)
		for _, p := range postings {
			Must(pool.Exec(t.Context(), insertEntry, at, id, audit.Unearned, p.credit, p.amount))(t)
		}
	}
	insert(audit.KindCall, 20, February.Add(-time.Microsecond), posting{audit.Revenue, 1})
	insert(audit.KindCall, 21, February, posting{audit.Revenue, 5}, posting{audit.SellerAccount(Seller), 15})
	insert(audit.KindDeposit, 30, February.AddDate(0, 0, 9), posting{"agent:agt_a", 300})
	insert(audit.KindDeposit, 31, February.AddDate(0, 0, 10), posting{"agent:agt_b", 4000})
	// The first is posted in February and mined in March, and the second the reverse.
	insert(audit.KindCall, 50, March.Add(-time.Microsecond), posting{audit.RefundsOwed, 50_000})
	insert(audit.KindCall, 49, March, posting{audit.Revenue, 600_000})
	Must(pool.Exec(t.Context(), `INSERT INTO gas_entries (tx_hash, booked_at, sender, block_number, gas_used, execution_wei, l1_wei, network_id)
		VALUES ('a', $1, '', 21, 1, 1e19, 7, 1), ('b', $2, '', 50, 1, 1, 1, 1), ('c', $1, '', 21, 1, 300, 0, $3)`, February, March, SecondNetwork))(t)
}
