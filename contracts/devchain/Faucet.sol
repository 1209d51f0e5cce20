// SPDX-License-Identifier: UNLICENSED
pragma solidity 0.8.39;

import {DevUSDC} from "./DevUSDC.sol";

/// Funds many wallets in one transaction. It is the token's minter on local chains.
contract Faucet {
    function mint(DevUSDC token, uint256 amount, address[] calldata wallets) external {
        for (uint256 i; i < wallets.length; ++i) token.mint(wallets[i], amount);
    }

    /// Shares the ether that it is sent equally.
    function share(address[] calldata wallets) external payable {
        for (uint256 i; i < wallets.length; ++i) {
            (bool taken,) = wallets[i].call{value: msg.value / wallets.length}("");
            require(taken, "a wallet refused ether");
        }
    }
}
