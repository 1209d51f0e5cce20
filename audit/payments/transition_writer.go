package payments

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/postgres"
)

// transition moves payment from its State to the state to, which may be the same. detail holds the values of one statement.
type transition[Detail any] struct {
	payment *audit.Payment
	to      audit.State
	detail  Detail
	entries []audit.Entry
}

// newTransitionRows returns the table t of a transition statement: id, from_state, to_state and columns.
func newTransitionRows[Detail any](columns ...postgres.Column[transition[Detail]]) *postgres.Rowset[transition[Detail]] {
	return postgres.NewRowset("t", append(columns,
		postgres.NewColumn("id uuid", func(t *transition[Detail]) audit.PaymentID { return t.payment.ID }),
		postgres.NewColumn("from_state text", func(t *transition[Detail]) string { return string(t.payment.State) }),
		postgres.NewColumn("to_state text", func(t *transition[Detail]) string { return string(t.to) }),
	)...)
}

// transitionWriter applies concurrent transitions of one type in shared commits, each with its entries.
type transitionWriter[Detail any] struct {
	committer *postgres.GroupCommitter[transition[Detail], bool]
}

// newTransitionWriter takes in updateSQL common table expressions that read rows, of which applied returns the id of each updated payment.
func newTransitionWriter[Detail any](db *postgres.DB, operation, updateSQL string, rows *postgres.Rowset[transition[Detail]], getSize func(transition[Detail]) int) *transitionWriter[Detail] {
	sql := `WITH ` + updateSQL + `,` + postEntriesSQL + ` SELECT id FROM applied`
	update := func(ctx context.Context, transitions []transition[Detail]) ([]audit.PaymentID, error) {
		entries := make([]entryRow, 0, len(transitions))
		for i := range transitions {
			entries = appendEntryRows(entries, transitions[i].payment, transitions[i].entries)
		}
		return db.Query(ctx, operation, pgx.RowTo[audit.PaymentID], sql, entryRows.Bind(rows.Bind(nil, transitions...), entries...))
	}
	getID := func(t *transition[Detail]) audit.PaymentID { return t.payment.ID }
	return &transitionWriter[Detail]{newUpdateCommitter(update, getID, getSize)}
}

// applyTransition reports false if the stored payment fails a condition of the statement, and fails if the transition is illegal.
func (w *transitionWriter[Detail]) applyTransition(p *audit.Payment, to audit.State, detail Detail) (bool, error) {
	if err := checkNetwork(p); err != nil {
		return false, err
	}
	entries, err := p.BuildTransitionEntries(to)
	if err != nil {
		return false, err
	}
	return w.committer.Write(transition[Detail]{p, to, detail, entries})
}

// newUpdateCommitter returns a committer that reports whether update changed the payment of each row.
// update gets its rows in id order, so that concurrent statements lock payments in the same order and cannot deadlock.
// One UPDATE changes a row only once, so a repeated id goes into a later statement.
func newUpdateCommitter[Row any](update func(context.Context, []Row) ([]audit.PaymentID, error), getID func(*Row) audit.PaymentID, getSize func(Row) int) *postgres.GroupCommitter[Row, bool] {
	return postgres.NewGroupCommitter(func(ctx context.Context, rows []Row) ([]bool, error) {
		remaining := make([]int, len(rows))
		for i := range remaining {
			remaining[i] = i
		}
		slices.SortStableFunc(remaining, func(a, b int) int { return getID(&rows[a]).Compare(getID(&rows[b])) })
		applied := make([]bool, len(rows))
		for len(remaining) > 0 {
			var repeated []int
			distinct := make([]Row, 0, len(remaining))
			indexByID := make(map[audit.PaymentID]int, len(remaining))
			for _, index := range remaining {
				id := getID(&rows[index])
				if _, found := indexByID[id]; found {
					repeated = append(repeated, index)
					continue
				}
				indexByID[id] = index
				distinct = append(distinct, rows[index])
			}
			updatedIDs, err := update(ctx, distinct)
			if err != nil {
				return nil, err
			}
			for _, id := range updatedIDs {
				applied[indexByID[id]] = true
			}
			remaining = repeated
		}
		return applied, nil
	}, getSize)
}

// The rules that several transition statements share. They read the payment p and the transition t.
const (
	// voidableSQL allows voiding only before any broadcast. The journal sets seen_block under the same row lock.
	voidableSQL = `(t.to_state <> 'voided' OR p.seen_block IS NULL)`
	// staysJoinableSQL is false once a call has no result left to give.
	staysJoinableSQL = `(t.to_state IN ` + collectableStatesSQL + ` AND NOT p.answered AND NOT (t.to_state = 'delivered' AND p.kind = 'deposit'))`
	// setOutcomeSQL moves p to its new state. An empty reason or cause keeps the stored one.
	setOutcomeSQL = `
		state = t.to_state,
		delivered_at = coalesce(p.delivered_at, CASE WHEN t.to_state = 'delivered' THEN now() END),
		signature = CASE WHEN t.to_state <> 'voided' THEN p.signature END,
		reason = coalesce(nullif(t.reason, ''), p.reason),
		cause = coalesce(nullif(t.cause, ''), p.cause)`
	// setDueSQL takes p out of the recovery queue if next_check_in is null, or if p is delivered and confirmed.
	setDueSQL = `due_at = CASE WHEN NOT (t.to_state = 'delivered' AND p.confirmed) THEN now() + t.next_check_in END`
)

// newOptionalInterval returns interval, or null if isSet is false.
func newOptionalInterval(interval time.Duration, isSet bool) pgtype.Interval {
	return pgtype.Interval{Microseconds: interval.Microseconds(), Valid: isSet}
}

func newTransitionError(transitionName string, p *audit.Payment, to audit.State) error {
	return fmt.Errorf("%s cannot move payment %s of kind %s from %s to %s", transitionName, p.ID, p.Kind, p.State, to)
}
