package rpcclient

import (
	"encoding/json/v2"
	"errors"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
)

// Logs is a list of logs with only the fields in use. Logs dominate responses, so they are decoded in one pass.
type Logs []*types.Log

// UnmarshalJSON decodes a node's list of logs.
func (l *Logs) UnmarshalJSON(text []byte) error {
	var raw []struct {
		Address *common.Address `json:"address"`
		Topics  []common.Hash   `json:"topics"`
		Data    hexutil.Bytes   `json:"data"`
		Tx      *common.Hash    `json:"transactionHash"`
		// A log that is not in a sealed block may have null for these.
		Block   *hexutil.Uint64 `json:"blockNumber"`
		Index   *hexutil.Uint64 `json:"logIndex"`
		Removed bool            `json:"removed"`
	}
	if err := json.Unmarshal(text, &raw); err != nil {
		return err
	}
	*l = make(Logs, len(raw))
	for i, log := range raw {
		if log.Address == nil || log.Topics == nil || log.Data == nil || log.Tx == nil {
			return errors.New("a log lacks one of address, topics, data and transactionHash")
		}
		(*l)[i] = &types.Log{Address: *log.Address, Topics: log.Topics, Data: log.Data, TxHash: *log.Tx,
			BlockNumber: valueOrZero(log.Block), Index: uint(valueOrZero(log.Index)), Removed: log.Removed}
	}
	return nil
}

func valueOrZero(number *hexutil.Uint64) uint64 {
	if number == nil {
		return 0
	}
	return uint64(*number)
}
