package rpcclient

import (
	"context"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// Header and Receipt hold only fields that every chain has, since go-ethereum's own types
// reject a rollup's blocks and its preconfirmed receipts.

// Header is a block without its transactions. Hash is as the node reports it.
type Header struct {
	Number  hexutil.Uint64 `json:"number"`
	Hash    common.Hash    `json:"hash"`
	Time    hexutil.Uint64 `json:"timestamp"`
	BaseFee hexutil.Big    `json:"baseFeePerGas"`
}

// ConfirmedBlockNumber returns the newest block that has the given confirmations when h is the head.
func (h Header) ConfirmedBlockNumber(confirmations uint64) uint64 {
	return max(uint64(h.Number)+1, confirmations) - confirmations
}

// Receipt is the result of a mined transaction.
type Receipt struct {
	Tx        common.Hash    `json:"transactionHash"`
	Block     hexutil.Uint64 `json:"blockNumber"`
	BlockHash *common.Hash   `json:"blockHash"`
	GasUsed   hexutil.Uint64 `json:"gasUsed"`
	GasPrice  hexutil.Big    `json:"effectiveGasPrice"`
	L1Fee     *hexutil.Big   `json:"l1Fee"`
	Logs      Logs           `json:"logs"`
}

// IsSealed is false for a preconfirmation, whose block and L1 fee may still change.
func (r *Receipt) IsSealed() bool { return r.BlockHash != nil && *r.BlockHash != common.Hash{} }

// formatBlockTag maps nil to the latest block, as every method with a block number does.
func formatBlockTag(number *big.Int) string {
	if number == nil {
		return "latest"
	}
	return hexutil.EncodeBig(number)
}

// GetHeader reads a block's header.
func (c *Client) GetHeader(ctx context.Context, number *big.Int) (Header, error) {
	var header *Header
	if err := c.call(ctx, &header, "eth_getBlockByNumber", formatBlockTag(number), false); err != nil {
		return Header{}, err
	}
	if header == nil {
		return Header{}, fmt.Errorf("the node does not have block %s yet", formatBlockTag(number))
	}
	return *header, nil
}

// GetReceipt returns nil if this node has no receipt for tx. Another node may have one.
func (c *Client) GetReceipt(ctx context.Context, tx common.Hash) (*Receipt, error) {
	var receipt *Receipt
	if err := c.call(ctx, &receipt, "eth_getTransactionReceipt", tx); err != nil {
		return nil, err
	}
	return receipt, nil
}

// GetNonce returns the number of an account's mined transactions.
func (c *Client) GetNonce(ctx context.Context, account common.Address, block *big.Int) (uint64, error) {
	var nonce hexutil.Uint64
	err := c.call(ctx, &nonce, "eth_getTransactionCount", account, formatBlockTag(block))
	return uint64(nonce), err
}

// GetBalance returns an account's native balance, in wei.
func (c *Client) GetBalance(ctx context.Context, account common.Address) (*big.Int, error) {
	var wei hexutil.Big
	return wei.ToInt(), c.call(ctx, &wei, "eth_getBalance", account, "latest")
}

// GetPriorityFee returns the priority fee that the node suggests.
func (c *Client) GetPriorityFee(ctx context.Context) (*big.Int, error) {
	var wei hexutil.Big
	return wei.ToInt(), c.call(ctx, &wei, "eth_maxPriorityFeePerGas")
}

// CodeAt reads a contract's code.
func (c *Client) CodeAt(ctx context.Context, account common.Address, block *big.Int) ([]byte, error) {
	var code hexutil.Bytes
	err := c.call(ctx, &code, "eth_getCode", account, formatBlockTag(block))
	return code, err
}

// CallContract runs a call without a transaction.
func (c *Client) CallContract(ctx context.Context, message ethereum.CallMsg, block *big.Int) ([]byte, error) {
	var output hexutil.Bytes
	err := c.call(ctx, &output, "eth_call", struct {
		To   *common.Address `json:"to"`
		Gas  hexutil.Uint64  `json:"gas,omitempty"`
		Data hexutil.Bytes   `json:"data"`
	}{message.To, hexutil.Uint64(message.Gas), message.Data}, formatBlockTag(block))
	return output, err
}

// Broadcast sends a signed transaction. ClassifyTxError classifies its error.
func (c *Client) Broadcast(ctx context.Context, signed []byte) error {
	return c.call(ctx, nil, "eth_sendRawTransaction", hexutil.Bytes(signed))
}
