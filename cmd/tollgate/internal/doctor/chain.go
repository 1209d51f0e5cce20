package doctor

import (
	"bytes"
	"context"
	"errors"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/contracts/bindings"
	"github.com/tollgate/tollgate/payment/evm/relay"
	"github.com/tollgate/tollgate/payment/evm/rpcclient"
)

// Every supported network produces a block about every two seconds.
const maxHeadAge = time.Minute

// chainState is the node with the newest head, and the values read from it.
type chainState struct {
	node        *rpcclient.Client
	head        rpcclient.Header
	priorityFee *big.Int
}

func (c *chainState) gasPrice() *big.Int {
	return new(big.Int).Add(c.head.BaseFee.ToInt(), c.priorityFee)
}

func (c *chainState) close() {
	if c.node != nil {
		c.node.Close()
	}
}

func newNodeFailure(err error) CheckResult {
	// Each URL is dialed separately, so rpcclient numbers every one as 1.
	return newResult(Failed, "%s", strings.ReplaceAll(err.Error(), "RPC URL 1: ", "")).
		withFix("Check the URL and its API key in TOLLGATE_RPC_URL, and the provider's status and quota.")
}

func (c *checker) checkNode(ctx context.Context, url string) CheckResult {
	network := c.deployment.Settings.Network
	var candidate chainState
	var err error
	// After the swap below, this closes whichever node is not kept.
	defer candidate.close()
	candidate.node, err = rpcclient.Dial(ctx, []string{url}, network.ChainID)
	if wrongChain, ok := errors.AsType[*rpcclient.WrongChainError](err); ok {
		return newResult(Failed, "%v", wrongChain).withFix("Use a node of %s in TOLLGATE_RPC_URL, or correct network.", network.Name)
	}
	if err == nil {
		candidate.head, err = candidate.node.GetHeader(ctx, nil)
	}
	if err == nil {
		candidate.priorityFee, err = candidate.node.GetPriorityFee(ctx)
	}
	if err != nil {
		return newNodeFailure(err)
	}
	block, age := uint64(candidate.head.Number), time.Since(time.Unix(int64(candidate.head.Time), 0)).Round(time.Second)
	if c.chain.node == nil || candidate.head.Number > c.chain.head.Number {
		c.chain, candidate = candidate, c.chain
	}
	switch {
	case age > maxHeadAge:
		return newResult(Failed, "its newest block, %d, is %s old", block, age).withFix("Wait for the node to sync or replace it, and check this machine's clock.")
	case age < -maxHeadAge:
		return newResult(Warning, "its newest block, %d, is %s ahead of this machine's clock", block, -age).withFix("Set the clock by NTP, since payments expire by it.")
	}
	return newResult(OK, "chain id %d, block %d is %s old", network.ChainID, block, max(age, 0))
}

var tokenABI = bindings.NewUSDC()

// callTokenPredicate calls the token directly, since the Settler may not be deployed yet.
func (c *checker) callTokenPredicate(ctx context.Context, calldata []byte, unpack func([]byte) (bool, error)) (bool, error) {
	output, err := c.chain.node.CallContract(ctx, ethereum.CallMsg{To: &c.deployment.Settings.Network.Token, Data: calldata}, nil)
	if err != nil {
		return false, err
	}
	return unpack(output)
}

func (c *checker) checkToken(ctx context.Context) CheckResult {
	network := c.deployment.Settings.Network
	if err := relay.CheckToken(ctx, c.chain.node, network); err != nil {
		return newNodeFailure(err).withFix("Use a synced node of the real %s. If it is one, Circle has changed the token: upgrade Tollgate.", network.Name)
	}
	if paused, err := c.callTokenPredicate(ctx, tokenABI.PackPaused(), tokenABI.UnpackPaused); err != nil {
		return newNodeFailure(err)
	} else if paused {
		return newResult(Failed, "USDC is paused, so nothing can be paid or refunded").withFix("Wait for Circle to resume it. The gateway then resumes automatically.")
	}
	return newResult(OK, "USDC at %s has the expected domain, and is not paused", network.Token)
}

func (c *checker) checkBlacklist(ctx context.Context) CheckResult {
	for _, wallet := range slices.Compact([]common.Address{c.deployment.PayTo(), c.deployment.Treasury()}) {
		if listed, err := c.callTokenPredicate(ctx, tokenABI.PackIsBlacklisted(wallet), tokenABI.UnpackIsBlacklisted); err != nil {
			return newNodeFailure(err)
		} else if listed {
			return newResult(Failed, "USDC has blacklisted %s", wallet).withFix("Contact Circle. A blacklisted wallet can neither receive nor send USDC.")
		}
	}
	return newResult(OK, "neither pay_to nor the treasury is blacklisted")
}

func (c *checker) checkSettler(ctx context.Context) CheckResult {
	notDeployed := newResult(OK, "not deployed yet: the next tollgate serve deploys it")
	if c.database.isEmpty {
		return notDeployed
	}
	reservation, address, err := relay.GetDeployment(ctx, c.database.stores.Journal)
	if errors.Is(err, audit.ErrNotFound) {
		return notDeployed
	} else if err != nil {
		return newDatabaseFailure(err)
	}
	switch code, err := c.chain.node.CodeAt(ctx, address, nil); {
	case err != nil:
		return newNodeFailure(err)
	case len(code) == 0:
		return newResult(Warning, "its deployment was sent, but there is no code at %s", address).
			withFix("Run tollgate serve with gas on %s. It finishes the deployment or sends a new transaction.", reservation.Sender)
	case !bytes.Equal(code, contracts.SettlerCode()):
		return newResult(Failed, "the contract at %s is not the Settler", address).withFix("Use the chain that this database was used with, or a new database.")
	}
	c.settlerDeployed = true
	return newResult(OK, "the code at %s is this release's", address)
}
