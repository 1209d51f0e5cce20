package doctor

import (
	"math/big"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/app"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/contracts/usdc"
)

func TestPriceCheckReportsCutoff(t *testing.T) {
	for _, test := range []struct {
		network, coinPrice string
		price              usdc.Amount
		expectedStatus     Status
		expectedText       string
	}{
		{"base", "2000", 9400, OK, "offered up to a gas price of 0.1 gwei, with ETH at $2000"},
		{"base", "2000", 470, Failed, "At the current 0.01 gwei only prepaid calls are accepted"},
		{"base", "", 470, Warning, "offered up to a gas price of 0.002 gwei, with ETH at $5000"},
		{"base-sepolia", "2000", 9400, OK, "at $2000, gas costs $0.00094 and $0.00172\n"},
	} {
		network, err := usdc.FindNetwork(test.network)
		if err != nil {
			t.Fatal(err)
		}
		c := &checker{deployment: app.Options{Settings: config.Defaults(network)}}
		if test.coinPrice != "" {
			c.deployment.Settings.NativeCoinPrice = new(decimal.RequireFromString(test.coinPrice))
		}
		c.chain.head.BaseFee, c.chain.priorityFee = hexutil.Big(*big.NewInt(9e6)), big.NewInt(1e6)
		result := c.addCutoff(c.checkPrice(test.price), priceGroup{operatorShare: test.price, price: test.price})
		if result.Status != test.expectedStatus || !strings.Contains(result.Detail+"\n"+result.Fix, test.expectedText) {
			t.Errorf("got %+v, expected %+v", result, test)
		}
	}
}
