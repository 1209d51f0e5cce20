// SPDX-License-Identifier: UNLICENSED
pragma solidity 0.8.39;

import {USDC, ContractWallet} from "./USDC.sol";

/// Submits many EIP-3009 authorizations in one transaction. It has no owner and no storage.
/// Never give it funds or approvals: anyone can make it call any address as a wallet's factory.
///
/// Items are packed end to end, big-endian. An ordinary one takes 138 bytes.
///
///     flags        1
///     gas cap      2       in units of 256 gas
///     from        20
///     value        8
///     to          20       only with NEW_PAYEE; otherwise that of the item before
///     window       5 + 5   validAfter, validBefore; 8 + 8 with WIDE_WINDOW
///     nonce       32
///     signature   65       r, s, v; with SIZED_SIGNATURE, a 2-byte length and that many bytes
///     deployment           only with DEPLOYMENT: a 20-byte factory, a 2-byte length, its calldata
contract Settler {
    uint256 private constant NEW_PAYEE = 1;
    uint256 private constant SIZED_SIGNATURE = 2;
    uint256 private constant DEPLOYMENT = 4;
    uint256 private constant WIDE_WINDOW = 8;
    uint256 private constant SHORTEST_ITEM = 75;

    /// The two overloads of transferWithAuthorization.
    uint256 private constant TRANSFER_VRS = 0xe3ee160e;
    uint256 private constant TRANSFER_BYTES = 0xcf092995;

    /// Covers the steps between the gas check and the call, and a first access to the payer and to a factory.
    uint256 private constant CALL_RESERVE = 6_000;
    /// Covers the views that diagnose one item, all of them cold.
    uint256 private constant DIAGNOSIS_RESERVE = 100_000;
    /// Covers returning one trial.
    uint256 private constant TRIAL_RESERVE = 400;
    /// What `accepts` lets a factory spend, and then a wallet.
    uint256 private constant WALLET_GAS = 1_000_000;

    enum Verdict {
        Passes, AlreadyUsed, TokenPaused, PayeeBlacklisted, PayerBlacklisted,
        NotYetValid, Expired, InsufficientFunds, BadSignature
    }

    struct Trial {
        Verdict verdict;
        uint64 gasUsed;
        uint64 balance;
    }

    struct AuthorizationID {
        address from;
        bytes32 nonce;
    }

    /// The start of the token's calldata, built in place. The signature and a factory's calldata
    /// go directly after it, so nothing that is still needed may be allocated later.
    struct Call {
        uint256 selector;
        address from;
        address to;
        uint256 value;
        uint256 validAfter;
        uint256 validBefore;
        bytes32 nonce;
    }

    error NoToken();
    error MalformedItems();
    error TooLittleGas();

    /// Returns a byte for each item: 1 if the token took it, 0 if not.
    /// It reverts rather than give an item less than its cap, so a failure is always the item's own.
    function settle(USDC token, bytes calldata items) external returns (bytes memory results) {
        (uint256 cursor, uint256 end) = open(token, items);
        results = new bytes(items.length / SHORTEST_ITEM + 1);
        Call memory current;
        uint256 count;
        while (cursor < end) {
            bool passed;
            (cursor, passed) = run(token, cursor, current, CALL_RESERVE);
            if (cursor == 0) revert TooLittleGas();
            assembly {
                mstore8(add(add(results, 0x20), count), passed)
                count := add(count, 1)
            }
        }
        if (cursor != end) revert MalformedItems();
        assembly { mstore(results, count) }
    }

    /// For eth_call. Runs the items as `settle` does, and stops early when gas runs low.
    function simulate(USDC token, bytes calldata items)
        external returns (uint64 number, uint64 time, Trial[] memory trials)
    {
        (uint256 cursor, uint256 end) = open(token, items);
        trials = new Trial[](items.length / SHORTEST_ITEM + 1);
        Call memory current;
        uint256 count;
        while (cursor < end) {
            uint256 reserve = CALL_RESERVE + DIAGNOSIS_RESERVE + count * TRIAL_RESERVE;
            uint256 gasBefore = gasleft();
            bool passed;
            (cursor, passed) = run(token, cursor, current, reserve);
            if (cursor == 0) break;
            record(trials[count++], token, current, passed, gasBefore - gasleft());
        }
        if (cursor > end) revert MalformedItems();
        assembly { mstore(trials, count) }
        return (uint64(block.number), uint64(block.timestamp), trials);
    }

    /// Reads many authorizations at one block, and names that block.
    function used(USDC token, AuthorizationID[] calldata ids)
        external view returns (uint64 number, uint64 time, bool[] memory states)
    {
        states = new bool[](ids.length);
        for (uint256 i; i < ids.length; ++i) {
            states[i] = token.authorizationState(ids[i].from, ids[i].nonce);
        }
        return (uint64(block.number), uint64(block.timestamp), states);
    }

    /// Tells whether the token would refuse every payment to the payee.
    function status(USDC token, address payee) external view returns (bool paused, bool payeeBlacklisted) {
        return (token.paused(), token.isBlacklisted(payee));
    }

    /// For eth_call. Asks a wallet about a signature as the token would, deploying it first if it has no code.
    function accepts(address wallet, bytes32 digest, bytes calldata signature, address factory, bytes memory deployment)
        external returns (bool accepted)
    {
        if (wallet.code.length == 0 && factory != address(0)) {
            assembly { pop(call(WALLET_GAS, factory, 0, add(deployment, 0x20), mload(deployment), 0, 0)) }
        }
        if (wallet.code.length == 0) return false;
        bytes memory question = abi.encodeCall(ContractWallet.isValidSignature, (digest, signature));
        bytes32 yes = ContractWallet.isValidSignature.selector;
        assembly {
            let answered := staticcall(WALLET_GAS, wallet, add(question, 0x20), mload(question), 0, 0x20)
            accepted := and(and(answered, gt(returndatasize(), 0x1f)), eq(mload(0), yes))
        }
    }

    function open(USDC token, bytes calldata items) private view returns (uint256 cursor, uint256 end) {
        // A call to an address without code succeeds, which would pass every item.
        if (address(token).code.length == 0) revert NoToken();
        assembly {
            cursor := items.offset
            end := add(cursor, items.length)
        }
    }

    /// Runs the item at `cursor` and returns the position of the next. It returns 0 and runs nothing
    /// when the gas left cannot cover the item's cap and `reserve`.
    function run(USDC token, uint256 cursor, Call memory current, uint256 reserve)
        private returns (uint256 next, bool passed)
    {
        assembly {
            let head := calldataload(cursor)
            mstore(add(current, 0x20), shr(96, shl(24, head)))
            mstore(add(current, 0x60), shr(192, shl(184, head)))
            next := add(cursor, 31)

            if and(head, shl(248, NEW_PAYEE)) {
                mstore(add(current, 0x40), shr(96, calldataload(next)))
                next := add(next, 20)
            }

            {
                let window := calldataload(next)
                mstore(add(current, 0x80), shr(216, window))
                mstore(add(current, 0xa0), shr(216, shl(40, window)))
                if and(head, shl(248, WIDE_WINDOW)) {
                    mstore(add(current, 0x80), shr(192, window))
                    mstore(add(current, 0xa0), shr(192, shl(64, window)))
                    next := add(next, 6)
                }
            }
            mstore(add(current, 0xc0), calldataload(add(next, 10)))
            next := add(next, 42)

            let size := 0x124
            switch and(head, shl(248, SIZED_SIGNATURE))
            case 0 {
                mstore(current, TRANSFER_VRS)
                mstore(add(current, 0xe0), byte(0, calldataload(add(next, 64))))
                calldatacopy(add(current, 0x100), next, 64)
                next := add(next, 65)
            }
            default {
                let length := shr(240, calldataload(next))
                mstore(current, TRANSFER_BYTES)
                mstore(add(current, 0xe0), 0xe0)
                mstore(add(current, 0x100), length)
                calldatacopy(add(current, 0x120), add(next, 2), length)
                mstore(add(add(current, 0x120), length), 0)
                size := add(0x104, and(add(length, 31), not(31)))
                next := add(next, add(2, length))
            }

            let cap := and(shr(224, head), 0xffff00)
            // A call passes on at most 63/64 of the gas that is left (EIP-150).
            reserve := add(reserve, add(cap, div(cap, 63)))

            if and(head, shl(248, DEPLOYMENT)) {
                let length := and(shr(80, calldataload(next)), 0xffff)
                let input := add(add(current, 0x1c), size)
                calldatacopy(input, add(next, 22), length)
                if gt(gas(), reserve) {
                    if iszero(extcodesize(mload(add(current, 0x20)))) {
                        let spent := gas()
                        // The transfer fails by itself if this leaves no wallet.
                        pop(call(cap, shr(96, calldataload(next)), 0, input, length, 0, 0))
                        spent := sub(spent, gas())
                        cap := mul(gt(cap, spent), sub(cap, spent))
                    }
                    // The check above covered the transfer too.
                    reserve := 0
                }
                next := add(next, add(22, length))
            }

            switch gt(gas(), reserve)
            case 0 { next := 0 }
            default { passed := call(cap, token, 0, add(current, 0x1c), size, 0, 0) }
        }
    }

    /// The views come after the item, so that they do not warm its storage and lower its gas.
    function record(Trial memory trial, USDC token, Call memory item, bool passed, uint256 gasUsed) private view {
        uint256 balance = token.balanceOf(item.from);
        trial.gasUsed = uint64(gasUsed);
        trial.balance = balance > type(uint64).max ? type(uint64).max : uint64(balance);
        if (!passed) trial.verdict = diagnose(token, item, balance);
    }

    /// Revert strings differ between versions of the token, and a wallet can forge them.
    function diagnose(USDC token, Call memory item, uint256 balance) private view returns (Verdict) {
        if (token.authorizationState(item.from, item.nonce)) return Verdict.AlreadyUsed;
        if (token.paused()) return Verdict.TokenPaused;
        if (token.isBlacklisted(item.to)) return Verdict.PayeeBlacklisted;
        if (token.isBlacklisted(item.from)) return Verdict.PayerBlacklisted;
        if (block.timestamp <= item.validAfter) return Verdict.NotYetValid;
        if (block.timestamp >= item.validBefore) return Verdict.Expired;
        if (balance < item.value) return Verdict.InsufficientFunds;
        return Verdict.BadSignature;
    }
}
