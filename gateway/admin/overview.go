package admin

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/labstack/echo/v4"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/treasury"
)

const (
	day           = 24 * time.Hour
	chartDayCount = 30
	// gasForecastDayCount is the period over which the daily gas is averaged.
	gasForecastDayCount = 7
	// chainReadTimeout keeps an unresponsive node from blocking the page that would report it.
	chainReadTimeout = 3 * time.Second
)

type overview struct {
	Alerts []alert `json:"attention"`
	// Days has every day of the charts, today last.
	Days []audit.DayTotals `json:"days"`
	// Treasury is nil while the chain cannot be read, and Reconciliation before the first one.
	Treasury       *treasuryView       `json:"treasury"`
	Gas            gasForecast         `json:"gas"`
	Reconciliation *audit.StoredReport `json:"reconciliation"`
}

type treasuryView struct {
	treasury.Position
	Surplus usdc.Amount `json:"surplus"`
	// PayTo is set if payments go to another wallet.
	PayTo        common.Address `json:"pay_to,omitzero"`
	PayToBalance usdc.Amount    `json:"pay_to_held,omitzero"`
}

func (s *console) getOverview(c echo.Context) (any, error) {
	ctx, now := c.Request().Context(), time.Now().UTC()
	firstDay := now.Truncate(day).AddDate(0, 0, 1-chartDayCount)
	totals, err := s.config.Reports.ListDailyTotals(ctx, firstDay)
	if err != nil {
		return nil, err
	}
	o := overview{Days: make([]audit.DayTotals, chartDayCount)}
	for i := range o.Days {
		o.Days[i].Day = firstDay.AddDate(0, 0, i)
		if index := slices.IndexFunc(totals, func(d audit.DayTotals) bool { return d.Day.Equal(o.Days[i].Day) }); index >= 0 {
			o.Days[i] = totals[index]
		}
	}
	var relayers []relayerBalance
	for _, key := range s.config.Relay.GetStats().Keys {
		relayers = append(relayers, relayerBalance{key.Address, decimal.NewFromBigInt(key.Wei, 0)})
	}
	o.Gas = forecastGas(relayers, o.Days[chartDayCount-gasForecastDayCount:], now)
	report, err := s.config.Reconciliations.GetLastReport(ctx)
	if err == nil {
		o.Reconciliation = &report
	} else if !errors.Is(err, audit.ErrNotFound) {
		return nil, err
	}
	queue, err := s.loadTransferQueue(ctx)
	if err != nil {
		return nil, err
	}
	o.Treasury, err = s.readTreasury(ctx)
	if err != nil {
		s.config.Log.WarnContext(ctx, "the console could not read the wallets' balances", "error", err)
	}
	o.Alerts = o.buildAlerts(s.config.CheckReady(ctx), queue, s.listToolHealth(), len(s.config.Catalog().ListFileErrors()))
	return o, nil
}

func (s *console) readTreasury(ctx context.Context) (*treasuryView, error) {
	ctx, cancel := context.WithTimeout(ctx, chainReadTimeout)
	defer cancel()
	position, err := s.config.Treasury.GetPosition(ctx)
	if err != nil {
		return nil, err
	}
	view := &treasuryView{Position: position, Surplus: position.Surplus()}
	if s.config.PayTo == position.Wallet {
		return view, nil
	}
	block, err := s.config.Chain.GetConfirmedBlock(ctx)
	if err != nil {
		return nil, err
	}
	view.PayTo = s.config.PayTo
	view.PayToBalance, err = s.config.Chain.GetBalance(ctx, view.PayTo, block)
	if err != nil {
		return nil, err
	}
	return view, nil
}
