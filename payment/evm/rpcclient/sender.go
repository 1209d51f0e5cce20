package rpcclient

import (
	"context"
	"fmt"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// GetSenderAndLogs reads the receipt of a transaction that is known to be mined.
func (c *Client) GetSenderAndLogs(ctx context.Context, tx common.Hash) (common.Address, Logs, error) {
	var receipt *struct {
		From common.Address `json:"from"`
		Logs Logs           `json:"logs"`
	}
	if err := c.call(ctx, &receipt, "eth_getTransactionReceipt", tx); err != nil {
		return common.Address{}, nil, err
	}
	if receipt == nil {
		return common.Address{}, nil, fmt.Errorf("the node has no receipt for transaction %s", tx)
	}
	return receipt.From, receipt.Logs, nil
}

// GetPendingNonce returns the number of an account's transactions that are mined or in the node's pool.
func (c *Client) GetPendingNonce(ctx context.Context, account common.Address) (uint64, error) {
	var nonce hexutil.Uint64
	err := c.call(ctx, &nonce, "eth_getTransactionCount", account, "pending")
	return uint64(nonce), err
}
