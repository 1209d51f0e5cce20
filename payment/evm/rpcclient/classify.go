package rpcclient

import (
	"errors"
	"strings"
)

// TxErrorKind is the reason why a node rejected a transaction.
type TxErrorKind int

// The kinds that need different handling.
const (
	// UnknownTxError includes transport errors, after which the node may still have the transaction.
	UnknownTxError TxErrorKind = iota
	AlreadyKnown
	NonceUsed
	Underpriced
	InsufficientGasFunds
)

// Nodes share no error codes. These phrases are from the sources of geth, reth, anvil, Nethermind and Besu.
// The ones without spaces are the names of Nethermind's results, which its older releases send.
var txErrorPhrases = []struct {
	kind    TxErrorKind
	phrases []string
}{
	{AlreadyKnown, []string{"already known", "alreadyknown", "already imported", "known transaction"}},
	{NonceUsed, []string{"nonce too low", "oldnonce"}},
	{Underpriced, []string{"underpriced", "feetoolow", "less than block base fee", "below current base fee", "below minimum", "below configured minimum", "replacementnotallowed"}},
	{InsufficientGasFunds, []string{"insufficient funds", "insufficientfunds", "upfront cost exceeds"}},
}

// ClassifyTxError returns the kind of a Broadcast error. No other function matches a node's error text.
func ClassifyTxError(err error) TxErrorKind {
	if !IsRPCError(err) {
		return UnknownTxError
	}
	text := strings.ToLower(err.Error())
	for _, known := range txErrorPhrases {
		for _, phrase := range known.phrases {
			// "unknown transaction type" must not match "known transaction".
			if strings.Contains(text, phrase) && !strings.Contains(text, "un"+phrase) {
				return known.kind
			}
		}
	}
	return UnknownTxError
}

// IsRPCError reports whether the node received the request and rejected it.
func IsRPCError(err error) bool {
	callErr, ok := errors.AsType[*Error](err)
	return ok && callErr.FromServer
}
