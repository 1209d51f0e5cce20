package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
)

// Shanghai's opcodes run on every supported network. Without the metadata hash, the bytecode
// depends on the code alone, and a change to a comment leaves deployed Settlers valid.
const settings = `{
	"evmVersion": "shanghai",
	"viaIR": true,
	"optimizer": {"enabled": true, "runs": 1000000},
	"metadata": {"appendCBOR": false, "bytecodeHash": "none"},
	"outputSelection": {"*": {"*": ["abi", "evm.bytecode.object", "evm.deployedBytecode.object"]}}
}`

// The package's own command mixes notices into its JSON.
const runSolc = `process.stdout.write(require("solc").compile(require("fs").readFileSync(0, "utf8")))`

type source struct {
	Content string `json:"content"`
}

type request struct {
	Language string            `json:"language"`
	Sources  map[string]source `json:"sources"`
	Settings json.RawMessage   `json:"settings"`
}

type artifact struct {
	ABI json.RawMessage
	EVM struct {
		Bytecode, DeployedBytecode struct{ Object string }
	}
}

// compile returns artifacts by source file and contract name. It treats a warning as an error.
func compile(patterns ...string) (map[string]map[string]artifact, error) {
	sources, err := readSources(os.DirFS(root), patterns)
	if err != nil {
		return nil, err
	}
	input, err := json.Marshal(request{"Solidity", sources, json.RawMessage(settings)})
	if err != nil {
		return nil, err
	}
	solc := exec.Command("node", "-e", runSolc)
	solc.Dir, solc.Stdin, solc.Stderr = root, bytes.NewReader(input), os.Stderr
	output, err := solc.Output()
	if err != nil {
		return nil, fmt.Errorf("run solc (from the repository's root, after `npm ci --ignore-scripts` in %s): %w", root, err)
	}
	var result struct {
		Errors    []struct{ FormattedMessage string }
		Contracts map[string]map[string]artifact
	}
	if err := json.Unmarshal(output, &result); err != nil {
		return nil, fmt.Errorf("read solc's output: %w", err)
	}
	for _, diagnostic := range result.Errors {
		err = errors.Join(err, errors.New(diagnostic.FormattedMessage))
	}
	return result.Contracts, err
}

func readSources(dir fs.FS, patterns []string) (map[string]source, error) {
	sources := map[string]source{}
	for _, pattern := range patterns {
		names, err := fs.Glob(dir, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			content, err := fs.ReadFile(dir, name)
			if err != nil {
				return nil, err
			}
			sources[name] = source{string(content)}
		}
	}
	return sources, nil
}
