package anvil

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/contracts/devchain"
	"github.com/tollgate/tollgate/contracts/usdc"
)

var (
	implementationSlot = crypto.Keccak256Hash([]byte("org.zeppelinos.proxy.implementation"))
	proxyAdminSlot     = crypto.Keccak256Hash([]byte("org.zeppelinos.proxy.admin"))
	// The proxy's admin cannot call the token, so it is an address with no known key.
	proxyAdmin = common.HexToAddress("0x70110000000000000000000000000000000000ad")
	// The token links one library, SignatureChecker.
	libraryPlaceholder = regexp.MustCompile(`__\$[0-9a-f]{34}\$__`)
)

type artifact struct {
	ABI                        abi.ABI
	Bytecode, DeployedBytecode string
}

func readArtifact(directory, name string) (a artifact, err error) {
	content, err := os.ReadFile(resolveModulePath("@offchainlabs", "stablecoin-evm", "artifacts", "hardhat", "contracts", directory, name+".sol", name+".json"))
	if err != nil {
		return a, err
	}
	err = json.Unmarshal(content, &a)
	return a, err
}

// installToken sets Circle's proxy at the token's address, and points it to a new FiatTokenV2_2.
func installToken(ctx context.Context, c devchain.Controls) error {
	checker, checkerErr := readArtifact("util", "SignatureChecker")
	token, tokenErr := readArtifact("v2", "FiatTokenV2_2")
	proxy, proxyErr := readArtifact("v1", "FiatTokenProxy")
	if err := errors.Join(checkerErr, tokenErr, proxyErr); err != nil {
		return err
	}
	var rpcErr error
	callRPC := func(method string, args ...any) {
		rpcErr = errors.Join(rpcErr, c.Client.Client().CallContext(ctx, nil, method, args...))
	}
	for address, account := range devchain.NewGenesisAccounts(c.Admin) {
		callRPC("anvil_setBalance", address, (*hexutil.Big)(account.Balance))
		callRPC("anvil_setCode", address, hexutil.Bytes(account.Code))
	}
	if rpcErr != nil {
		return rpcErr
	}

	library, err := c.Deploy(ctx, common.FromHex(checker.Bytecode))
	if err != nil {
		return fmt.Errorf("deploy SignatureChecker: %w", err)
	}
	linked := libraryPlaceholder.ReplaceAllLiteralString(token.Bytecode, common.Bytes2Hex(library[:]))
	implementation, err := c.Deploy(ctx, common.FromHex(linked))
	if err != nil {
		return fmt.Errorf("deploy FiatTokenV2_2: %w", err)
	}
	callRPC("anvil_setCode", c.Network.Token, proxy.DeployedBytecode)
	callRPC("anvil_setStorageAt", c.Network.Token, implementationSlot, common.BytesToHash(implementation[:]))
	callRPC("anvil_setStorageAt", c.Network.Token, proxyAdminSlot, common.BytesToHash(proxyAdmin[:]))
	if rpcErr != nil {
		return rpcErr
	}
	return initializeToken(ctx, c, token.ABI)
}

// initializeToken calls the initializer of each token version, with the admin in every role.
func initializeToken(ctx context.Context, c devchain.Controls, token abi.ABI) error {
	steps := []struct {
		method string
		args   []any
	}{
		{"initialize", []any{c.Network.TokenName, "USDC", "USD", uint8(usdc.Decimals), c.Admin, c.Admin, c.Admin, c.Admin}},
		{"initializeV2", []any{c.Network.TokenName}},
		{"initializeV2_1", []any{c.Admin}},
		{"initializeV2_2", []any{[]common.Address{}, "USDC"}},
		{"configureMinter", []any{devchain.Faucet, abi.MaxUint256}},
	}
	calls := make([][]byte, len(steps))
	for n, step := range steps {
		var err error
		if calls[n], err = token.Pack(step.method, step.args...); err != nil {
			return fmt.Errorf("encode %s: %w", step.method, err)
		}
	}
	return c.Execute(ctx, c.Network.Token, calls...)
}
