package txmanager

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"errors"
	"log/slog"
	"math/big"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
)

var testParams = TxParams{To: &common.Address{1}, Data: []byte("any calldata"), Gas: 50_000}

// fakeNode produces a block each second. It mines a broadcast transaction at once if shouldMine returns true.
type fakeNode struct {
	shouldMine   func(*types.Transaction) bool
	broadcastErr error

	mu    sync.Mutex
	mined []*types.Transaction
}

func (*fakeNode) GetHeader(context.Context, *big.Int) (rpcclient.Header, error) {
	number := big.NewInt(time.Now().Unix())
	return rpcclient.Header{Number: hexutil.Uint64(number.Uint64()), Hash: common.BigToHash(number), BaseFee: hexutil.Big(*big.NewInt(100))}, nil
}

func (*fakeNode) GetPriorityFee(context.Context) (*big.Int, error) { return big.NewInt(10), nil }

func (*fakeNode) GetBalance(context.Context, common.Address) (*big.Int, error) {
	return big.NewInt(params.Ether), nil
}

func (*fakeNode) Rotate() {}

func (n *fakeNode) listMined() []*types.Transaction {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.mined)
}

func (n *fakeNode) GetNonce(_ context.Context, account common.Address, _ *big.Int) (nonce uint64, _ error) {
	for _, tx := range n.listMined() {
		if recoverSender(tx) == account {
			nonce++
		}
	}
	return nonce, nil
}

func (n *fakeNode) GetReceipt(_ context.Context, hash common.Hash) (*rpcclient.Receipt, error) {
	if !slices.ContainsFunc(n.listMined(), func(tx *types.Transaction) bool { return tx.Hash() == hash }) {
		return nil, nil
	}
	return &rpcclient.Receipt{Tx: hash, BlockHash: &common.Hash{1}}, nil
}

func (n *fakeNode) Broadcast(_ context.Context, signed []byte) error {
	tx := new(types.Transaction)
	if err := tx.UnmarshalBinary(signed); err != nil {
		return err
	}
	if !n.shouldMine(tx) {
		return n.broadcastErr
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.mined = append(n.mined, tx)
	return nil
}

func recoverSender(tx *types.Transaction) common.Address {
	sender, _ := types.Sender(types.LatestSignerForChainID(tx.ChainId()), tx)
	return sender
}

// fakeJournal stores one reservation. The methods that it does not implement panic.
type fakeJournal struct {
	Journal

	mu                   sync.Mutex
	entry                audit.JournalEntry
	attempts             []audit.Attempt
	createdAt, attemptAt time.Time
	isClosed, isCanceled bool
}

func (*fakeJournal) GetNextNonce(context.Context, common.Address) (uint64, error) { return 0, nil }

func (j *fakeJournal) AppendJournalEntry(_ context.Context, entry audit.JournalEntry) (audit.ReservationID, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entry, j.attempts, j.createdAt, j.attemptAt = entry, []audit.Attempt{entry.Attempt}, time.Now(), time.Now()
	return 1, nil
}

func (j *fakeJournal) AddAttempt(_ context.Context, _ audit.NonceReservation, attempt audit.Attempt) (bool, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.attempts, j.attemptAt = append(j.attempts, attempt), time.Now()
	return true, nil
}

func (j *fakeJournal) GetSignedAttempt(_ context.Context, _ audit.ReservationID, hash common.Hash) ([]byte, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.attempts[slices.IndexFunc(j.attempts, func(attempt audit.Attempt) bool { return attempt.Hash == hash })].Signed, nil
}

func (j *fakeJournal) ListOpenReservations(context.Context) ([]audit.NonceReservation, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.isClosed {
		return nil, nil
	}
	reservation := audit.NonceReservation{ID: 1, Sender: j.entry.Sender, Open: true, Age: time.Since(j.createdAt), AttemptAge: time.Since(j.attemptAt)}
	for _, attempt := range j.attempts {
		reservation.Hashes = append(reservation.Hashes, attempt.Hash)
	}
	return []audit.NonceReservation{reservation}, nil
}

func (j *fakeJournal) CloseReservation(_ context.Context, _ audit.ReservationID, _ audit.GasEntry, isCancellation bool) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.isClosed, j.isCanceled = true, isCancellation
	return nil
}

// channelListener receives the hash of the mined transaction, and is closed when the Manager is done with it.
type channelListener chan common.Hash

func (l channelListener) HandleReceipt(receipt *rpcclient.Receipt, _ bool) { l <- receipt.Tx }
func (l channelListener) HandleDone()                                      { close(l) }

// sendUntilMined sends testParams from the second of two keys, and runs a monitor pass each second until it is done.
func sendUntilMined(t *testing.T, node *fakeNode) (*types.Transaction, *fakeJournal) {
	t.Helper()
	timing, journal := NewTiming(1), &fakeJournal{}
	chain := NewChainView(node, 1, big.NewInt(params.GWei), timing)
	keys := NewKeyPool([]*ecdsa.PrivateKey{crypto.ToECDSAUnsafe(crypto.Keccak256([]byte{1})), crypto.ToECDSAUnsafe(crypto.Keccak256([]byte{2}))}, chain)
	manager, err := New(t.Context(), Config{ChainID: 1, Node: node, Journal: journal, Chain: chain, Keys: keys, Timing: timing, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	go manager.PollReceipts(t.Context())
	sender, listener := keys.Addresses()[1], make(channelListener, 1)
	tx, err := manager.Journal(t.Context(), Request{Sender: sender, Params: testParams, Listener: listener})
	if err != nil {
		t.Fatal(err)
	}
	manager.Broadcast(t.Context(), tx)
	for range 60 {
		time.Sleep(time.Second)
		synctest.Wait()
		if len(listener) > 0 {
			mined := node.listMined()[0]
			if hash := <-listener; hash != mined.Hash() || recoverSender(mined) != sender || !journal.isClosed {
				t.Fatalf("got receipt %s from %s with closed %t, expected %s from %s with closed true", hash, recoverSender(mined), journal.isClosed, mined.Hash(), sender)
			}
			<-listener
			return mined, journal
		}
		if _, err := manager.RunMonitorPass(t.Context(), false); err != nil {
			t.Fatal(err)
		}
	}
	t.Fatal("no receipt after 60 monitor passes")
	return nil, nil
}

func TestLostTransactionIsRebroadcastUnchanged(t *testing.T) {
	for name, test := range map[string]struct {
		broadcastErr  error
		expectedDelay time.Duration
	}{
		"dropped by the node": {nil, NewTiming(1).BlockTimeout},
		"transport error":     {errors.New("connection reset"), time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			startedAt := time.Now()
			var delay time.Duration
			mined, journal := sendUntilMined(t, &fakeNode{broadcastErr: test.broadcastErr, shouldMine: func(*types.Transaction) bool {
				delay = time.Since(startedAt)
				return delay > 0
			}})
			if delay != test.expectedDelay || len(journal.attempts) != 1 || !bytes.Equal(mined.Data(), testParams.Data) {
				t.Errorf("%s: mined %q after %s and %d attempts, expected the first attempt after %s", name, mined.Data(), delay, len(journal.attempts), test.expectedDelay)
			}
		})
	}
}

func TestOmittedTransactionIsReplacedWithHigherFees(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The tip cap goes from 10 to 12 and then 14 wei.
		mined, journal := sendUntilMined(t, &fakeNode{shouldMine: func(tx *types.Transaction) bool { return tx.GasTipCap().Int64() >= 14 }})
		if len(journal.attempts) != 3 || journal.isCanceled || !bytes.Equal(mined.Data(), testParams.Data) {
			t.Errorf("mined %q after %d attempts, expected %q after 3", mined.Data(), len(journal.attempts), testParams.Data)
		}
	})
}

func TestRejectedTransactionIsCanceledAfterTheCancelTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		startedAt := time.Now()
		_, journal := sendUntilMined(t, &fakeNode{shouldMine: isCancellation, broadcastErr: &rpcclient.Error{FromServer: true}})
		if elapsed, timeout := time.Since(startedAt), NewTiming(1).CancelTimeout; !journal.isCanceled || elapsed < timeout {
			t.Errorf("canceled is %t after %s, expected true after at least %s", journal.isCanceled, elapsed, timeout)
		}
	})
}
