package admin

import (
	"cmp"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/gateway/queryparams"
)

type accountList struct {
	Accounts   []audit.AccountSummary `json:"accounts"`
	NextCursor audit.Account          `json:"next_cursor,omitempty"`
}

// parseAccountName takes a ledger account's name, an agent's id or a wallet, or a prefix of one.
func parseAccountName(text string) (audit.Account, error) {
	text = strings.ToLower(text)
	switch {
	case strings.HasPrefix(text, "agt_"):
		return audit.AgentID(text).Account(), nil
	case strings.HasPrefix(text, "0x"):
		return audit.Account("payer:" + text), nil
	}
	return audit.Account(text), nil
}

func (s *console) listAccounts(c echo.Context) (any, error) {
	var prefix, after audit.Account
	if err := parseQuery(c, queryparams.Parsers{"q": queryparams.Into(&prefix, parseAccountName), "cursor": queryparams.Into(&after, parseString)}); err != nil {
		return nil, err
	}
	accounts, err := s.config.Accounts.ListAccounts(c.Request().Context(), prefix, after, pageSize+1)
	accounts, hasMore := truncateRows(accounts, pageSize)
	list := accountList{Accounts: accounts}
	if hasMore {
		list.NextCursor = accounts[pageSize-1].Account
	}
	return list, err
}

type accountDetail struct {
	audit.AccountSummary
	Flags []audit.Flag    `json:"flags"`
	Usage []audit.Usage   `json:"usage"`
	Trail audit.TrailPage `json:"trail"`
}

func (s *console) getAccount(c echo.Context) (any, error) {
	var cursor *audit.Cursor
	if err := parseQuery(c, queryparams.Parsers{"cursor": queryparams.Into(&cursor, audit.ParseCursor)}); err != nil {
		return nil, err
	}
	text := getPathParameter(c, "name")
	if !isShortLine(text) {
		return nil, audit.ErrNotFound
	}
	ctx := c.Request().Context()
	name, _ := parseAccountName(text)
	accounts, err := s.config.Accounts.ListAccounts(ctx, name, "", 1)
	if err != nil || len(accounts) == 0 || accounts[0].Account != name {
		return nil, cmp.Or(err, audit.ErrNotFound)
	}
	detail := accountDetail{AccountSummary: accounts[0]}
	detail.Flags, err = s.listAccountFlags(ctx, name)
	if err != nil {
		return nil, err
	}
	detail.Usage, err = s.config.Accounts.ListUsage(ctx, name)
	if err != nil {
		return nil, err
	}
	detail.Trail, err = s.config.Reports.ListTrailEntries(ctx, name, audit.Period{}, cursor, pageSize)
	return detail, err
}
