package treasury

import (
	"encoding/binary"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// A pending transfer leaves its nonce unused while later ones are included. The next nonceLookahead
// nonces are therefore all queried, and a wallet gets no new transfer while it has maxPendingTransfers.
const (
	nonceLookahead      = 32
	maxPendingTransfers = nonceLookahead / 2
)

// deriveOutboundNonce returns the nonce of a transfer from account to wallet. It depends only on its arguments,
// so the token rejects a repetition by a restored database.
func deriveOutboundNonce(account audit.Account, wallet common.Address, sequence uint64) usdc.Nonce {
	return usdc.Nonce(crypto.Keccak256Hash([]byte("tollgate outgoing"), []byte(account), wallet[:], binary.BigEndian.AppendUint64(nil, sequence)))
}

// transferSource is an account whose transfers to each wallet are numbered in sequence.
type transferSource struct {
	kind    audit.Kind
	account audit.Account
	// sellerWallet is a destination even before its first payout. It is nil for withdrawals.
	sellerWallet *audit.Destination
}

func newWithdrawalSource(account audit.Account) transferSource {
	return transferSource{kind: audit.KindWithdrawal, account: account}
}

func newPayoutSource(seller audit.Seller) transferSource {
	return transferSource{audit.KindPayout, audit.SellerAccount(seller.Address), &audit.Destination{Wallet: seller.Address, FirstBlock: seller.FirstBlock}}
}

// buildNonceQueries returns queries for the next count transfers to each of destinations.
func (s transferSource) buildNonceQueries(count uint64, destinations ...audit.Destination) []nonceQuery {
	var queries []nonceQuery
	for _, destination := range destinations {
		for sequence := destination.NextSequence; sequence < destination.NextSequence+count; sequence++ {
			queries = append(queries, nonceQuery{checkedBlock: destination.CheckedBlock, transfer: audit.Payment{
				Kind: s.kind, Account: s.account, Sequence: sequence, LastUnusedBlock: destination.FirstBlock,
				Authorization: usdc.Authorization{To: destination.Wallet, Nonce: deriveOutboundNonce(s.account, destination.Wallet, sequence)},
			}})
		}
	}
	return queries
}
