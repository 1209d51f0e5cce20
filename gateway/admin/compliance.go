package admin

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
)

// The compliance page checks the complianceAccountCount most recently active accounts, over complianceDayCount days.
const (
	complianceAccountCount = 50
	complianceDayCount     = 30
)

func (s *console) listAccountFlags(ctx context.Context, account audit.Account) ([]audit.Flag, error) {
	result, err := s.config.Reports.CheckCompliance(ctx, account, audit.Period{From: new(time.Now().AddDate(0, 0, -complianceDayCount))}, s.config.Compliance)
	return result.Flags, err
}

type flagList struct {
	AccountCount int           `json:"accounts_checked"`
	Days         int           `json:"days"`
	Flags        []accountFlag `json:"flags"`
	HasMore      bool          `json:"more"`
}

type accountFlag struct {
	Account audit.Account `json:"account"`
	audit.Flag
}

func (s *console) listComplianceFlags(c echo.Context) (any, error) {
	active, err := s.config.Accounts.ListRecentlyActiveAccounts(c.Request().Context(), complianceAccountCount)
	if err != nil {
		return nil, err
	}
	list := flagList{AccountCount: len(active), Days: complianceDayCount, Flags: []accountFlag{}}
	for _, account := range active {
		flags, err := s.listAccountFlags(c.Request().Context(), account)
		if err != nil {
			return nil, err
		}
		list.Flags = append(list.Flags, mapSlice(flags, func(flag *audit.Flag) accountFlag { return accountFlag{account, *flag} })...)
	}
	slices.SortFunc(list.Flags, func(a, b accountFlag) int { return cmp.Or(compareSeverity(a.Severity, b.Severity), b.At.Compare(a.At)) })
	list.Flags, list.HasMore = truncateRows(list.Flags, maxListSize)
	return list, nil
}
