// SPDX-License-Identifier: UNLICENSED
pragma solidity 0.8.39;

import {ContractWallet} from "../USDC.sol";
import {signedBy} from "./Signatures.sol";

function answer(bool accepted) pure returns (bytes4) {
    return accepted ? ContractWallet.isValidSignature.selector : bytes4(0xffffffff);
}

/// A wallet owned by one key. Its signatures are 85 bytes: the owner's address, then the owner's signature.
contract OwnedWallet is ContractWallet {
    address private immutable owner;

    constructor(address key) {
        owner = key;
    }

    function isValidSignature(bytes32 digest, bytes calldata signature) external view returns (bytes4) {
        return answer(address(bytes20(signature[:20])) == owner && signedBy(owner, digest, signature[20:]));
    }
}

/// Deploys wallets at addresses that are known beforehand, as ERC-6492 needs.
contract WalletFactory {
    function deploy(address owner) external returns (address) {
        return address(new OwnedWallet{salt: 0}(owner));
    }
}

/// An EIP-7702 delegate that accepts signatures by the account's own key.
contract SigningDelegate is ContractWallet {
    function isValidSignature(bytes32 digest, bytes calldata signature) external view returns (bytes4) {
        return answer(signedBy(address(this), digest, signature));
    }
}

/// An EIP-7702 delegate without ERC-1271. The token accepts no signature from its accounts.
contract MuteDelegate {
    receive() external payable {}
}

/// Accepts anything in eth_call, where gas is free, and burns all its gas in a real transaction.
contract GasBurner is ContractWallet {
    function isValidSignature(bytes32, bytes calldata) external view returns (bytes4) {
        if (tx.gasprice != 0) {
            assembly { invalid() }
        }
        return answer(true);
    }
}
