package admin

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway/queryparams"
	"github.com/tollgate/tollgate/tools"
)

type sellerView struct {
	audit.Seller
	Account audit.Account `json:"account"`
	Tools   []tools.Name  `json:"tools,omitempty"`
}

func (s *console) listSellers(c echo.Context) (any, error) {
	toolsBySeller := make(map[common.Address][]tools.Name)
	for _, tool := range s.config.Catalog().All() {
		if tool.Seller != nil {
			toolsBySeller[tool.Seller.Address] = append(toolsBySeller[tool.Seller.Address], tool.Name)
		}
	}
	sellers, err := s.config.Accounts.ListSellers(c.Request().Context(), nil)
	return struct {
		Sellers []sellerView `json:"sellers"`
	}{mapSlice(sellers, func(seller *audit.Seller) sellerView {
		return sellerView{*seller, audit.SellerAccount(seller.Address), toolsBySeller[seller.Address]}
	})}, err
}

type toolHealth struct {
	Name   tools.Name     `json:"name"`
	Price  usdc.Amount    `json:"price"`
	Seller common.Address `json:"seller,omitzero"`
	Paused bool           `json:"paused"`
	// Unavailable is why the tool cannot run on this replica, such as an open circuit breaker.
	Unavailable string `json:"unavailable,omitempty"`
}

func (s *console) listToolHealth() []toolHealth {
	health := []toolHealth{}
	for _, tool := range s.config.Catalog().All() {
		item := toolHealth{Name: tool.Name, Price: tool.Price, Paused: s.config.IsToolPaused(string(tool.Name))}
		if tool.Seller != nil {
			item.Seller = tool.Seller.Address
		}
		if err := tool.CheckAvailable(); err != nil {
			item.Unavailable = err.Error()
		}
		health = append(health, item)
	}
	return health
}

func (s *console) listTools(echo.Context) (any, error) {
	return struct {
		Tools      []toolHealth      `json:"tools"`
		FileErrors []tools.FileError `json:"file_errors"`
	}{s.listToolHealth(), s.config.Catalog().ListFileErrors()}, nil
}

func (s *console) listBlockedWallets(c echo.Context) (any, error) {
	restrictions, err := s.config.Actions.ListRestrictions(c.Request().Context())
	return struct {
		Blocked []audit.Restriction `json:"blocked"`
	}{slices.DeleteFunc(restrictions, func(restriction audit.Restriction) bool { return restriction.Kind != audit.BlockAction })}, err
}

func (s *console) listActions(c echo.Context) (any, error) {
	var target string
	if err := parseQuery(c, queryparams.Parsers{"target": queryparams.Into(&target, parseString)}); err != nil {
		return nil, err
	}
	// The action log stores a wallet in its checksummed form.
	if common.IsHexAddress(target) {
		target = common.HexToAddress(target).Hex()
	}
	actions, err := s.config.Actions.ListActions(c.Request().Context(), target, maxListSize+1)
	actions, hasMore := truncateRows(actions, maxListSize)
	return struct {
		Actions []audit.Action `json:"actions"`
		HasMore bool           `json:"more"`
	}{actions, hasMore}, err
}
