package admin

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/operator"
)

// actionLabels are the console's texts for one kind of action. AmountLabel is empty if it takes no amount.
type actionLabels struct{ Title, TargetLabel, AmountLabel, Section string }

var labelsByKind = map[audit.ActionKind]actionLabels{
	audit.RetryAction:    {"Retry now", "Payment", "", "refunds"},
	audit.WriteOffAction: {"Write off", "Payment", "", "refunds"},
	audit.GoodwillAction: {"Goodwill refund", "Payment", "", "payments"},
	audit.SweepAction:    {"Sweep profit", "Cold wallet", "Amount in USDC (empty for the whole surplus)", "overview"},
	audit.ExplainAction:  {"Explain a transfer", "Transaction", "", "overview"},
	audit.CreditAction:   {"Credit an account", "Agent", "Amount in USDC", "accounts"},
	audit.AssignAction:   {"Assign a deposit", "Payment", "", "payments"},
	audit.BlockAction:    {"Block a wallet", "Wallet", "", "blocked"},
	audit.UnblockAction:  {"Unblock a wallet", "Wallet", "", "blocked"},
	audit.PauseAction:    {"Pause a tool", "Tool", "", "tools"},
	audit.ResumeAction:   {"Resume a tool", "Tool", "", "tools"},
}

// actionForm is the state of an action's page: the input form, the review, or the result.
type actionForm struct {
	actionLabels
	Kind                   audit.ActionKind
	Target, Amount, Reason string
	ErrorMessage           string
	Result                 operator.ActionResult
	Confirmed              bool
}

func newActionForm(kind audit.ActionKind, target string) actionForm {
	return actionForm{actionLabels: labelsByKind[kind], Kind: kind, Target: target}
}

func parseActionForm(request *http.Request) (actionForm, error) {
	if err := request.ParseForm(); err != nil {
		return actionForm{}, newBodyError(err)
	}
	form := newActionForm(audit.ActionKind(request.FormValue("action")), request.FormValue("target"))
	if form.Title == "" {
		return form, newAPIError(http.StatusBadRequest, "There is no action %.40q", form.Kind)
	}
	form.Amount, form.Reason = strings.TrimSpace(request.PostFormValue("amount")), request.PostFormValue("reason")
	return form, nil
}

func (s *console) getActionForm(c echo.Context) error {
	form, err := parseActionForm(c.Request())
	if err != nil {
		return err
	}
	return s.writeResponse(c, http.StatusOK, "action-form", form)
}

func (s *console) postActionForm(c echo.Context) error {
	request := c.Request()
	form, err := parseActionForm(request)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if err := s.executeAction(request.Context(), &form, request.PostFormValue("confirm") == "yes"); err != nil {
		apiErr := s.toAPIError(request, err)
		status, form.ErrorMessage = apiErr.Status, apiErr.Detail
	}
	return s.writeResponse(c, status, "action-form", form)
}

// executeAction stores the result in form. It is a dry run unless isConfirmed.
func (s *console) executeAction(ctx context.Context, form *actionForm, isConfirmed bool) error {
	request := operator.ActionRequest{Kind: form.Kind, Target: form.Target, Reason: form.Reason, DryRun: !isConfirmed}
	if form.Amount != "" {
		amount, err := usdc.ParseAmount(form.Amount)
		if err != nil {
			return newAPIError(http.StatusUnprocessableEntity, "%v", err)
		}
		request.Amount = amount
	}
	// A sweep of the whole surplus gets its amount before the review, so that the confirmed amount is the one shown.
	if request.Kind == audit.SweepAction && request.Amount == 0 {
		position, err := s.config.Treasury.GetPosition(ctx)
		if err != nil {
			return err
		}
		request.Amount, request.DryRun = max(position.Surplus(), 0), true
		if request.Amount > 0 {
			form.Amount = request.Amount.String()
		}
	}
	result, err := s.config.Operator.ExecuteAction(ctx, request)
	form.Result, form.Confirmed = result, err == nil && !request.DryRun
	return err
}

func (s *console) postActionJSON(c echo.Context) error {
	var request operator.ActionRequest
	decoder := json.NewDecoder(c.Request().Body)
	// A misspelled dry_run must not move money.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		return newBodyError(err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return newAPIError(http.StatusBadRequest, "The body must be a single JSON object")
	}
	result, err := s.config.Operator.ExecuteAction(c.Request().Context(), request)
	if err != nil {
		return err
	}
	return s.writeResponse(c, http.StatusOK, "", result)
}
