// Command build compiles the Solidity sources and rewrites the Go bindings, which hold the bytecode.
// Run it from the repository's root, after `npm ci --ignore-scripts` in contracts.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/ethereum/go-ethereum/accounts/abi/abigen"
)

const root = "contracts"

// binding names a contract and the package that gets its Go file.
type binding struct{ source, contract, pkg, file string }

var bindings = []binding{
	{"Settler.sol", "Settler", "bindings", "settler.go"},
	{"USDC.sol", "USDC", "bindings", "usdc.go"},
	{"devchain/DevUSDC.sol", "DevUSDC", "devchain/fixtures", "dev_usdc.go"},
	{"devchain/Faucet.sol", "Faucet", "devchain/fixtures", "faucet.go"},
	{"devchain/Wallets.sol", "WalletFactory", "devchain/fixtures", "wallet_factory.go"},
	{"devchain/Wallets.sol", "SigningDelegate", "devchain/fixtures", "signing_delegate.go"},
	{"devchain/Wallets.sol", "MuteDelegate", "devchain/fixtures", "mute_delegate.go"},
	{"devchain/Wallets.sol", "GasBurner", "devchain/fixtures", "gas_burner.go"},
}

func main() {
	if err := build(); err != nil {
		fmt.Fprintln(os.Stderr, "build contracts:", err)
		os.Exit(1)
	}
}

func build() error {
	compiled, err := compile("*.sol", "devchain/*.sol")
	if err != nil {
		return err
	}
	for _, b := range bindings {
		if err := b.write(compiled[b.source][b.contract]); err != nil {
			return fmt.Errorf("bind %s: %w", b.contract, err)
		}
	}
	return nil
}

func (b binding) write(a artifact) error {
	code, err := abigen.BindV2([]string{b.contract}, []string{string(a.ABI)}, []string{a.EVM.Bytecode.Object}, filepath.Base(b.pkg), nil, nil)
	if err != nil {
		return err
	}
	if runtime := a.EVM.DeployedBytecode.Object; runtime != "" {
		code += fmt.Sprintf("\n// %[1]sRuntime is the code of a deployed %[1]s.\nconst %[1]sRuntime = \"0x%s\"\n", b.contract, runtime)
	}
	return os.WriteFile(filepath.Join(root, b.pkg, b.file), []byte(code), 0o644)
}
