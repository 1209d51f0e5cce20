package httpapi

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/report"
	"github.com/tollgate/tollgate/gateway/queryparams"
	"github.com/tollgate/tollgate/payment"
)

const (
	defaultPageSize = 200
	maxPageSize     = 1000
	// defaultCheckPeriod is the period of a compliance check without from_date.
	defaultCheckPeriod = 30 * 24 * time.Hour
)

// auditHandler serves /v1/audit.
type auditHandler struct {
	reports    *report.Store
	thresholds audit.Thresholds
}

func parsePageSize(text string) (int, error) {
	size, err := strconv.Atoi(text)
	if err != nil || size < 1 || size > maxPageSize {
		return 0, fmt.Errorf("it must be a whole number from 1 to %d", maxPageSize)
	}
	return size, nil
}

// parsePeriodQuery parses from_date and to_date, and the other parameters in parsers.
func parsePeriodQuery(c echo.Context, parsers queryparams.Parsers) (audit.Period, error) {
	var period audit.Period
	parsers["from_date"], parsers["to_date"] = queryparams.Into(&period.From, audit.ParseFrom), queryparams.Into(&period.To, audit.ParseTo)
	if err := parsers.Parse(c.QueryString()); err != nil {
		return period, err
	}
	if period.From != nil && period.To != nil && period.From.After(*period.To) {
		return period, newAPIError(http.StatusBadRequest, "Invalid from_date: it is after to_date")
	}
	return period, nil
}

func (h *auditHandler) getTrail(c echo.Context, caller subject) error {
	limit := defaultPageSize
	var cursor *audit.Cursor
	period, err := parsePeriodQuery(c, queryparams.Parsers{"limit": queryparams.Into(&limit, parsePageSize), "cursor": queryparams.Into(&cursor, audit.ParseCursor)})
	if err != nil {
		return err
	}
	page, err := h.reports.ListTrailEntries(c.Request().Context(), caller.Account, period, cursor, limit)
	if err != nil {
		return payment.WrapStoreError(err)
	}
	return c.JSON(http.StatusOK, struct {
		ID string `json:"agent_id"`
		audit.Period
		audit.TrailPage
		Count int `json:"entry_count"`
	}{caller.ID, period, page, len(page.Entries)})
}

func (h *auditHandler) getCompliance(c echo.Context, caller subject) error {
	period, err := parsePeriodQuery(c, queryparams.Parsers{})
	if err != nil {
		return err
	}
	if period.From == nil {
		end := time.Now()
		if period.To != nil && period.To.Before(end) {
			end = *period.To
		}
		period.From = new(end.Add(-defaultCheckPeriod))
	}
	compliance, err := h.reports.CheckCompliance(c.Request().Context(), caller.Account, period, h.thresholds)
	if err != nil {
		return payment.WrapStoreError(err)
	}
	return c.JSON(http.StatusOK, struct {
		ID      string `json:"agent_id"`
		IsClean bool   `json:"is_clean"`
		audit.Compliance
		Count int `json:"flag_count"`
	}{caller.ID, compliance.IsClean(), compliance, len(compliance.Flags)})
}
