package devchain

import (
	"fmt"
	"maps"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/params"

	"github.com/tollgate/tollgate/contracts/devchain/fixtures"
	"github.com/tollgate/tollgate/contracts/usdc"
)

// BlockGasLimit is of the order of Base's.
const BlockGasLimit = 300_000_000

// The contracts that every local chain has from the start.
var (
	// Faucet is the token's minter.
	Faucet = common.HexToAddress("0x7011000000000000000000000000000000000001")
	// WalletFactory deploys the wallets of NewDeployedWallet and NewCounterfactualWallet.
	WalletFactory = common.HexToAddress("0x7011000000000000000000000000000000000002")
	// SigningDelegate is an EIP-7702 delegate that accepts signatures by the account's own key.
	SigningDelegate = common.HexToAddress("0x7011000000000000000000000000000000000003")
	// MuteDelegate is an EIP-7702 delegate without ERC-1271.
	MuteDelegate = common.HexToAddress("0x7011000000000000000000000000000000000004")
	// BurningDelegate is an EIP-7702 delegate that passes eth_call and burns its gas in a transaction.
	BurningDelegate = common.HexToAddress("0x7011000000000000000000000000000000000005")
)

// NewGenesisAccounts returns what Controls needs on a node besides the token: those contracts, and ether for the admin.
func NewGenesisAccounts(admin common.Address) types.GenesisAlloc {
	return types.GenesisAlloc{
		admin:           {Balance: new(big.Int).Lsh(common.Big1, 120)},
		Faucet:          newContractAccount(fixtures.FaucetRuntime),
		WalletFactory:   newContractAccount(fixtures.WalletFactoryRuntime),
		SigningDelegate: newContractAccount(fixtures.SigningDelegateRuntime),
		MuteDelegate:    newContractAccount(fixtures.MuteDelegateRuntime),
		BurningDelegate: newContractAccount(fixtures.GasBurnerRuntime),
	}
}

func newContractAccount(runtime string) types.Account {
	return types.Account{Code: common.FromHex(runtime), Balance: new(big.Int)}
}

func newGenesis(network usdc.Network, admin common.Address) (*core.Genesis, error) {
	token, err := newTokenAccount(network.TokenName, admin)
	if err != nil {
		return nil, err
	}
	genesis := core.DeveloperGenesisBlock(BlockGasLimit, nil)
	maps.Copy(genesis.Alloc, NewGenesisAccounts(admin))
	genesis.Alloc[network.Token] = token
	genesis.Config.ChainID = new(big.Int).SetUint64(uint64(network.ChainID))
	// Forks after Osaka price gas differently from the supported networks.
	genesis.Config.AmsterdamTime, genesis.Config.BogotaTime = nil, nil
	genesis.BaseFee = big.NewInt(params.GWei / 200)
	genesis.Timestamp = uint64(time.Now().Unix()) - 1
	return genesis, nil
}

// newTokenAccount fills the first three storage slots of DevUSDC.sol.
func newTokenAccount(name string, admin common.Address) (types.Account, error) {
	// Solidity keeps a short string in one slot, with twice its length in the last byte.
	var nameSlot common.Hash
	if len(name) >= len(nameSlot) {
		return types.Account{}, fmt.Errorf("the token name %.40q is longer than %d bytes", name, len(nameSlot)-1)
	}
	copy(nameSlot[:], name)
	nameSlot[len(nameSlot)-1] = byte(2 * len(name))

	token := newContractAccount(fixtures.DevUSDCRuntime)
	token.Storage = map[common.Hash]common.Hash{
		{31: 0}: common.BytesToHash(admin[:]),
		{31: 1}: common.BytesToHash(Faucet[:]),
		{31: 2}: nameSlot,
	}
	return token, nil
}
