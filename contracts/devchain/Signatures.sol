// SPDX-License-Identifier: UNLICENSED
pragma solidity 0.8.39;

uint256 constant HALF_CURVE_ORDER = 0x7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a0;

/// Circle's rules for a key's signature: 65 bytes, low s, and v of 27 or 28 (which ecrecover enforces).
function signedBy(address signer, bytes32 digest, bytes memory signature) pure returns (bool) {
    if (signature.length != 65 || signer == address(0)) return false;
    (bytes32 r, bytes32 s) = abi.decode(signature, (bytes32, bytes32));
    return uint256(s) <= HALF_CURVE_ORDER && ecrecover(digest, uint8(signature[64]), r, s) == signer;
}
