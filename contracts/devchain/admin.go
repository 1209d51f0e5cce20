package devchain

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"
	"github.com/holiman/uint256"
)

const (
	// A fixed limit, with no estimate, lets a transaction that reverts be mined like any other.
	adminGas = 16_000_000
	// With adminGas, this stays under go-ethereum's limit of one ether for a transaction's fee.
	adminFeeCap = 50 * params.GWei
	// miningTimeout ends the wait for a transaction that was dropped.
	miningTimeout = 2 * time.Minute
)

// txParams is a transaction of the admin's, before its nonce and fees.
type txParams struct {
	to         *common.Address
	data       []byte
	value      *big.Int
	delegation *types.SetCodeAuthorization
}

// SendTransaction sends a transaction from the admin, as any third party would, and returns once it is mined.
// A nil address deploys. A revert is reported in the receipt's status and is not an error.
func (c Controls) SendTransaction(ctx context.Context, to *common.Address, data []byte) (*types.Receipt, error) {
	receipts, err := c.sendAndWait(ctx, txParams{to: to, data: data})
	if err != nil {
		return nil, err
	}
	return receipts[0], nil
}

// Deploy creates a contract.
func (c Controls) Deploy(ctx context.Context, creationCode []byte) (common.Address, error) {
	receipt, err := c.SendTransaction(ctx, nil, creationCode)
	if err != nil {
		return common.Address{}, err
	}
	return receipt.ContractAddress, checkReceipts(receipt)
}

// Execute is SendTransaction for calls that must succeed. It sends them together, in order.
func (c Controls) Execute(ctx context.Context, to common.Address, calls ...[]byte) error {
	transactions := make([]txParams, len(calls))
	for n, data := range calls {
		transactions[n] = txParams{to: &to, data: data}
	}
	return c.sendAndCheck(ctx, transactions...)
}

func (c Controls) sendAndCheck(ctx context.Context, transactions ...txParams) error {
	receipts, err := c.sendAndWait(ctx, transactions...)
	if err != nil {
		return err
	}
	return checkReceipts(receipts...)
}

func checkReceipts(receipts ...*types.Receipt) error {
	for _, receipt := range receipts {
		if receipt.Status != types.ReceiptStatusSuccessful {
			return fmt.Errorf("the admin's transaction %s reverted", receipt.TxHash)
		}
	}
	return nil
}

// sendAndWait holds sendMu until its transactions are mined, so the latest block always
// has the next nonce, even after a reorg.
func (c Controls) sendAndWait(ctx context.Context, transactions ...txParams) ([]*types.Receipt, error) {
	c.sendMu.Lock()
	defer c.sendMu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, miningTimeout)
	defer cancel()

	nonce, err := c.Client.NonceAt(ctx, c.Admin, nil)
	if err != nil {
		return nil, fmt.Errorf("read the admin's nonce: %w", err)
	}
	hashes := make([]common.Hash, len(transactions))
	for n, m := range transactions {
		tx, err := c.signTransaction(m, nonce+uint64(n))
		if err == nil {
			err = c.Client.SendTransaction(ctx, tx)
		}
		if err != nil {
			return nil, fmt.Errorf("send the admin's transaction: %w", err)
		}
		hashes[n] = tx.Hash()
	}
	receipts := make([]*types.Receipt, len(hashes))
	for n, hash := range hashes {
		if receipts[n], err = c.waitForReceipt(ctx, hash); err != nil {
			return nil, fmt.Errorf("wait for the admin's transaction %s: %w", hash, err)
		}
	}
	return receipts, nil
}

func (c Controls) signTransaction(m txParams, nonce uint64) (*types.Transaction, error) {
	var tx types.TxData = &types.DynamicFeeTx{
		Nonce: nonce, GasTipCap: c.tip, GasFeeCap: big.NewInt(adminFeeCap), Gas: adminGas,
		To: m.to, Value: m.value, Data: m.data,
	}
	if m.delegation != nil {
		tx = &types.SetCodeTx{
			Nonce: nonce, GasTipCap: uint256.MustFromBig(c.tip), GasFeeCap: uint256.NewInt(adminFeeCap), Gas: adminGas,
			To: *m.to, AuthList: []types.SetCodeAuthorization{*m.delegation},
		}
	}
	return types.SignNewTx(c.key, types.LatestSignerForChainID(new(big.Int).SetUint64(uint64(c.Network.ChainID))), tx)
}

func (c Controls) waitForReceipt(ctx context.Context, hash common.Hash) (receipt *types.Receipt, err error) {
	err = pollUntil(ctx, func() (bool, error) {
		receipt, err = c.Client.TransactionReceipt(ctx, hash)
		if errors.Is(err, ethereum.NotFound) {
			return false, c.RequestBlock(ctx)
		}
		if err != nil {
			return false, err
		}
		// A node serves a receipt shortly before its block becomes the latest.
		latest, err := c.Client.BlockNumber(ctx)
		return latest >= receipt.BlockNumber.Uint64(), err
	})
	return receipt, err
}

// pollUntil calls done with exponential backoff, which suits both instant and periodic mining.
func pollUntil(ctx context.Context, done func() (bool, error)) error {
	for interval := time.Millisecond; ; interval = min(2*interval, 50*time.Millisecond) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(interval):
		}
	}
}
