// SPDX-License-Identifier: UNLICENSED
pragma solidity 0.8.39;

import {USDC, ContractWallet} from "../USDC.sol";
import {signedBy} from "./Signatures.sol";

/// Behaves as Circle's USDC does, for local chains only.
contract DevUSDC is USDC {
    // The genesis block sets these three by slot number, in place of a constructor.
    address private admin;
    address private minter;
    string public name;

    string public constant symbol = "USDC";
    string public constant version = "2";
    uint8 public constant decimals = 6;

    bytes32 private constant DOMAIN =
        keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)");
    bytes32 private constant TRANSFER = keccak256(
        "TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
    );
    bytes32 private constant RECEIVE = keccak256(
        "ReceiveWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
    );
    bytes32 private constant CANCEL = keccak256("CancelAuthorization(address authorizer,bytes32 nonce)");

    /// One slot, as in Circle's token, so that a payment costs about as much gas.
    struct Account {
        uint248 balance;
        bool blacklisted;
    }

    bool public paused;
    uint256 public totalSupply;
    mapping(address => Account) private accounts;
    mapping(address => mapping(address => uint256)) public allowance;
    mapping(address => mapping(bytes32 => bool)) public authorizationState;

    event Approval(address indexed owner, address indexed spender, uint256 value);
    event Mint(address indexed minter, address indexed to, uint256 amount);
    event Pause();
    event Unpause();
    event Blacklisted(address indexed account);
    event UnBlacklisted(address indexed account);

    modifier onlyAdmin() {
        require(msg.sender == admin, "caller is not the admin");
        _;
    }

    modifier running() {
        require(!paused, "token is paused");
        _;
    }

    function DOMAIN_SEPARATOR() public view returns (bytes32) {
        return keccak256(abi.encode(DOMAIN, keccak256(bytes(name)), keccak256(bytes(version)), block.chainid, this));
    }

    function balanceOf(address account) external view returns (uint256) {
        return accounts[account].balance;
    }

    function isBlacklisted(address account) external view returns (bool) {
        return accounts[account].blacklisted;
    }

    function transfer(address to, uint256 value) external running returns (bool) {
        move(msg.sender, to, value);
        return true;
    }

    function approve(address spender, uint256 value) external running returns (bool) {
        require(spender != address(0), "spender is the zero address");
        allowance[msg.sender][spender] = value;
        emit Approval(msg.sender, spender, value);
        return true;
    }

    function transferFrom(address from, address to, uint256 value) external running returns (bool) {
        require(!accounts[msg.sender].blacklisted, "spender is blacklisted");
        require(value <= allowance[from][msg.sender], "allowance is too low");
        allowance[from][msg.sender] -= value;
        move(from, to, value);
        return true;
    }

    function transferWithAuthorization(
        address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce,
        bytes memory signature
    ) public {
        redeem(TRANSFER, from, to, value, validAfter, validBefore, nonce, signature);
    }

    function transferWithAuthorization(
        address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce,
        uint8 v, bytes32 r, bytes32 s
    ) external {
        transferWithAuthorization(from, to, value, validAfter, validBefore, nonce, abi.encodePacked(r, s, v));
    }

    function receiveWithAuthorization(
        address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce,
        bytes memory signature
    ) public {
        require(msg.sender == to, "caller is not the payee");
        redeem(RECEIVE, from, to, value, validAfter, validBefore, nonce, signature);
    }

    function receiveWithAuthorization(
        address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce,
        uint8 v, bytes32 r, bytes32 s
    ) external {
        receiveWithAuthorization(from, to, value, validAfter, validBefore, nonce, abi.encodePacked(r, s, v));
    }

    function cancelAuthorization(address authorizer, bytes32 nonce, bytes memory signature) public running {
        spendNonce(authorizer, nonce, keccak256(abi.encode(CANCEL, authorizer, nonce)), signature);
        emit AuthorizationCanceled(authorizer, nonce);
    }

    function cancelAuthorization(address authorizer, bytes32 nonce, uint8 v, bytes32 r, bytes32 s) external {
        cancelAuthorization(authorizer, nonce, abi.encodePacked(r, s, v));
    }

    function mint(address to, uint256 amount) external running returns (bool) {
        require(msg.sender == minter, "caller is not the minter");
        require(amount > 0, "amount is zero");
        totalSupply += amount;
        require(totalSupply <= type(uint248).max, "supply is too large");
        credit(to, amount);
        emit Mint(msg.sender, to, amount);
        emit Transfer(address(0), to, amount);
        return true;
    }

    function pause() external onlyAdmin {
        paused = true;
        emit Pause();
    }

    function unpause() external onlyAdmin {
        paused = false;
        emit Unpause();
    }

    function blacklist(address account) external onlyAdmin {
        accounts[account].blacklisted = true;
        emit Blacklisted(account);
    }

    function unBlacklist(address account) external onlyAdmin {
        accounts[account].blacklisted = false;
        emit UnBlacklisted(account);
    }

    function redeem(
        bytes32 kind, address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce,
        bytes memory signature
    ) private running {
        require(block.timestamp > validAfter, "authorization is not yet valid");
        require(block.timestamp < validBefore, "authorization has expired");
        spendNonce(from, nonce, keccak256(abi.encode(kind, from, to, value, validAfter, validBefore, nonce)), signature);
        emit AuthorizationUsed(from, nonce);
        move(from, to, value);
    }

    function spendNonce(address signer, bytes32 nonce, bytes32 message, bytes memory signature) private {
        require(!authorizationState[signer][nonce], "authorization is used or canceled");
        bytes32 digest = keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), message));
        // An account with code answers for itself, even when its own key signed (EIP-7702).
        bool valid = signer.code.length == 0
            ? signedBy(signer, digest, signature)
            : ContractWallet(signer).isValidSignature(digest, signature) == ContractWallet.isValidSignature.selector;
        require(valid, "signature is invalid");
        authorizationState[signer][nonce] = true;
    }

    function move(address from, address to, uint256 value) private {
        Account storage payer = accounts[from];
        require(!payer.blacklisted, "payer is blacklisted");
        require(value <= payer.balance, "balance is too low");
        payer.balance -= uint248(value);
        credit(to, value);
        emit Transfer(from, to, value);
    }

    function credit(address to, uint256 value) private {
        require(to != address(0), "payee is the zero address");
        require(!accounts[to].blacklisted, "payee is blacklisted");
        accounts[to].balance += uint248(value);
    }
}
