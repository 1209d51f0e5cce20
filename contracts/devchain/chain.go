// Package devchain runs a private chain in this process: a go-ethereum node with no peers, whose
// blocks are sealed on demand. It imitates Base Sepolia, with our own token at USDC's address.
package devchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"os"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/eth"
	"github.com/ethereum/go-ethereum/eth/ethconfig"
	"github.com/ethereum/go-ethereum/eth/filters"
	"github.com/ethereum/go-ethereum/node"
	"github.com/ethereum/go-ethereum/p2p"
	"github.com/ethereum/go-ethereum/rpc"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// Options configures Start.
type Options struct {
	// TokenName is the name in the token's EIP-712 domain. The default is Base Sepolia's, "USDC".
	TokenName string
}

// Chain is a running local chain. Its methods are safe for concurrent use.
type Chain struct {
	Controls
	node *node.Node
	eth  *eth.Ethereum

	// mu is held while the chain's head or its mode changes.
	mu          sync.Mutex
	mode        Mode
	nextBlockAt time.Time // of the next block under Every
	closed      bool

	wake    chan struct{}
	stop    chan struct{}
	workers sync.WaitGroup
}

// Start runs a chain in Manual mode, with JSON-RPC on a free loopback port.
func Start(options Options) (*Chain, error) {
	network := usdc.BaseSepolia
	network.TokenName = cmp.Or(options.TokenName, network.TokenName)
	admin := newKey()
	genesis, err := newGenesis(network, crypto.PubkeyToAddress(admin.PublicKey))
	if err != nil {
		return nil, err
	}
	config := ethconfig.Defaults
	config.Genesis = genesis
	config.SyncMode = ethconfig.FullSync
	config.Miner.GasCeil = BlockGasLimit
	// Gas alone bounds a block and a call. By default the node also aborts them after 2 s and 5 s,
	// which makes the result depend on how busy the machine is.
	config.Miner.Recommit, config.RPCEVMTimeout = time.Hour, 0
	config.TxPool.NoLocals = true
	config.LogNoHistory = true
	config.DatabaseCache, config.TrieCleanCache, config.TrieDirtyCache, config.SnapshotCache = 0, 0, 16, 0

	c := &Chain{wake: make(chan struct{}, 1), stop: make(chan struct{})}
	if err := c.startNode(&config); err != nil {
		return nil, fmt.Errorf("start the local chain: %w", err)
	}
	if c.Controls, err = NewControls(c.node.HTTPEndpoint(), network, admin); err != nil {
		return nil, errors.Join(err, c.node.Close())
	}
	c.RequestBlock = c.commitIfManual
	// The admin pays the highest tip, so that a test can front-run a pending transaction.
	// It also gets the blocks' fees, which keeps its tips out of the node's suggestions.
	c.tip = big.NewInt(adminFeeCap / 2)
	c.startMiner()
	if err := c.waitForTxIndex(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Chain) startNode(config *ethconfig.Config) (err error) {
	nodeConfig := node.DefaultConfig
	nodeConfig.DataDir = ""
	// The node creates a directory for keys unless it is given one. It has no keystore to put there.
	nodeConfig.KeyStoreDir = os.TempDir()
	nodeConfig.P2P = p2p.Config{NoDiscovery: true, NoDial: true}
	nodeConfig.HTTPHost, nodeConfig.HTTPPort = "127.0.0.1", 0
	nodeConfig.HTTPModules = []string{"eth", "net", "web3"}
	if c.node, err = node.New(&nodeConfig); err != nil {
		return err
	}
	if c.eth, err = eth.New(c.node, config); err != nil {
		return errors.Join(err, c.node.Close())
	}
	logs := filters.NewFilterAPI(filters.NewFilterSystem(c.eth.APIBackend, filters.Config{}))
	c.node.RegisterAPIs([]rpc.API{{Namespace: "eth", Service: logs}})
	return c.node.Start()
}

// waitForTxIndex waits for the first block to be indexed. Until then, the node returns an error for an unknown receipt.
func (c *Chain) waitForTxIndex() error {
	c.Commit()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return pollUntil(ctx, func() (bool, error) { return c.eth.BlockChain().TxIndexDone(), nil })
}

// Close stops the node and discards the chain. A second call does nothing.
func (c *Chain) Close() error {
	c.mu.Lock()
	wasClosed := c.closed
	c.closed = true
	c.mu.Unlock()
	if wasClosed {
		return nil
	}
	close(c.stop)
	c.workers.Wait()
	c.Client.Close()
	return c.node.Close()
}
