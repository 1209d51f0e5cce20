package doctor

import (
	"context"
	"crypto/ecdsa"
	"math/big"

	"github.com/ethereum/go-ethereum/crypto"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/contracts"
	"github.com/tollgate/tollgate/payment/treasury"
)

const (
	// recommendedPaymentCount is the number of unbatched settlements that a key should have gas for. The alert TollgateGasLow uses it too.
	recommendedPaymentCount = 10_000
	// minPaymentCount is about where the relay stops using a key, since it reserves enough for the base fee to double.
	minPaymentCount = 10
)

func toGwei(wei *big.Int) decimal.Decimal { return decimal.NewFromBigInt(wei, -9) }

func toNativeCurrency(wei *big.Int) decimal.Decimal { return decimal.NewFromBigInt(wei, -18) }

// estimateCost returns the cost of gas in the native currency at the current price. It is never zero, so it can be a divisor.
func (c *checker) estimateCost(gas int64) decimal.Decimal {
	return decimal.Max(toNativeCurrency(c.chain.gasPrice()), toNativeCurrency(big.NewInt(1))).Mul(decimal.NewFromInt(gas))
}

func (c *checker) checkGasPrice(context.Context) CheckResult {
	baseFee, maxFee := c.chain.head.BaseFee.ToInt(), c.deployment.Settings.MaxFeePerGas
	if baseFee.Cmp(maxFee) > 0 {
		return newResult(Failed, "the base fee of %s gwei is above max_fee_gwei, %s, so no payment is accepted", toGwei(baseFee), toGwei(maxFee)).
			withFix("Wait for it to fall, or raise max_fee_gwei if your prices cover that.")
	}
	return newResult(OK, "%s gwei including the priority fee, and max_fee_gwei is %s", toGwei(c.chain.gasPrice()), toGwei(maxFee))
}

func (c *checker) checkRelayerBalance(ctx context.Context, key *ecdsa.PrivateKey) CheckResult {
	address, coin := crypto.PubkeyToAddress(key.PublicKey), c.deployment.Settings.Network.GasCoin
	wei, err := c.chain.node.GetBalance(ctx, address)
	if err != nil {
		return newNodeFailure(err)
	}
	balance, minimum := toNativeCurrency(wei), c.estimateCost(minPaymentCount*singlePaymentGas)
	if !c.settlerDeployed {
		minimum = c.estimateCost(contracts.SettlerDeployGas * 5 / 2)
	}
	result := newResult(OK, "%s holds %s %s, enough for %s unbatched payments", address, balance, coin, balance.Div(c.estimateCost(singlePaymentGas)).Floor())
	shortfall := c.estimateCost(recommendedPaymentCount * singlePaymentGas).Sub(balance)
	if !shortfall.IsPositive() {
		return result
	}
	result.Status = Warning
	if balance.LessThan(minimum) {
		result.Status = Failed
	}
	return result.withFix("Send %s %s on %s to %s, for %d payments at the current gas price.",
		shortfall.RoundUp(6), coin, c.deployment.Settings.Network.Name, address, recommendedPaymentCount)
}

func (c *checker) checkTreasuryPosition(ctx context.Context) CheckResult {
	position, err := c.readTreasuryPosition(ctx)
	network := c.deployment.Settings.Network.Name
	switch {
	case err != nil:
		return newNodeFailure(err)
	case position.Surplus() < 0:
		return newResult(Failed, "the treasury holds %s USDC, but %s is owed or in transit", position.Balance, position.Liabilities).
			withFix("Send at least %s USDC on %s to %s.", -position.Surplus(), network, position.Wallet)
	case position.Balance == 0 && c.deployment.PayTo() != position.Wallet:
		return newResult(Failed, "payments go to pay_to, and the treasury holds no USDC to refund from").
			withFix("Send USDC for refunds on %s to %s, or remove pay_to.", network, position.Wallet)
	}
	return newResult(OK, "the treasury %s holds %s USDC, and %s is owed or in transit", position.Wallet, position.Balance, position.Liabilities)
}

func (c *checker) readTreasuryPosition(ctx context.Context) (position treasury.Position, err error) {
	wallets := c.deployment.NewChainReader(c.chain.node)
	if !c.database.isEmpty {
		return treasury.GetPosition(ctx, wallets, c.database.stores.Reconciler)
	}
	position.Wallet = wallets.Treasury
	position.Balance, err = contracts.Token{Address: wallets.Token, Node: wallets.Node}.BalanceOf(ctx, position.Wallet, nil)
	return position, err
}
