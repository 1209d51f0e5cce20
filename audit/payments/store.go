// Package payments writes payments and their ledger entries. Every transition is a conditional update that commits with its entries.
package payments

import (
	"golang.org/x/sync/semaphore"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// Store holds the calls and deposits of every network, with their leases and results, and applies the transitions of all payments.
type Store struct {
	db *postgres.DB

	claims, debits *postgres.GroupCommitter[audit.ClaimRequest, audit.ClaimResult]
	renewals       *postgres.GroupCommitter[audit.Renewal, bool]
	runStarts      *transitionWriter[audit.RunStart]
	runEnds        *transitionWriter[audit.RunEnd]
	inclusions     *transitionWriter[inclusionRecord]
	resolutions    *transitionWriter[resolution]
	schedules      *transitionWriter[schedule]

	// largeWrites bounds the connections and memory that large results occupy while they are written.
	largeWrites *semaphore.Weighted
}

// New returns a Store. A process needs one only, so that all its writes can share commits.
func New(db *postgres.DB) *Store {
	return &Store{
		db:          db,
		claims:      newClaimCommitter(db),
		debits:      newDebitCommitter(db),
		renewals:    newRenewalCommitter(db),
		runStarts:   newTransitionWriter(db, "start runs", startRunsSQL, runStartRows, nil),
		runEnds:     newTransitionWriter(db, "end runs", endRunsSQL, runEndRows, getResultSize),
		inclusions:  newTransitionWriter(db, "record inclusions", recordInclusionsSQL, inclusionRows, nil),
		resolutions: newTransitionWriter(db, "resolve payments", resolvePaymentsSQL, resolutionRows, nil),
		schedules:   newTransitionWriter(db, "schedule recovery", scheduleRecoverySQL, scheduleRows, nil),
		largeWrites: semaphore.NewWeighted(maxConcurrentLargeWrites),
	}
}

// Transfers writes the payments of one network that no customer presents: outbound transfers, credits, and transfers found on chain.
type Transfers struct {
	db      *postgres.DB
	network audit.NetworkID
}

// NewTransfers returns the Transfers of network.
func NewTransfers(db *postgres.DB, network audit.NetworkID) *Transfers {
	return &Transfers{db: db, network: network}
}
