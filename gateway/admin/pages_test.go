package admin

import (
	"context"
	"log/slog"
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/shopspring/decimal"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/evm/relay"
	"github.com/tollgate/tollgate/payment/evm/txmanager"
	"github.com/tollgate/tollgate/payment/operator"
	"github.com/tollgate/tollgate/payment/treasury"
	"github.com/tollgate/tollgate/tools"
)

const testAccount audit.Account = "agent:agt_example"

var (
	testWallet      = common.Address{1}
	testTransaction = common.Hash{2}
)

// fakeBackend implements every interface of Config. It returns rows with their optional fields set, so that the templates use them.
type fakeBackend struct{ payments []audit.Payment }

func (f fakeBackend) findPayment(matches func(audit.Payment) bool) (audit.Payment, error) {
	if index := slices.IndexFunc(f.payments, matches); index >= 0 {
		return f.payments[index], nil
	}
	return audit.Payment{}, audit.ErrNotFound
}

func (f fakeBackend) GetPayment(_ context.Context, id audit.PaymentID) (audit.Payment, error) {
	return f.findPayment(func(p audit.Payment) bool { return p.ID == id })
}

func (f fakeBackend) GetRefund(_ context.Context, id audit.PaymentID) (audit.Payment, error) {
	return f.findPayment(func(p audit.Payment) bool { return p.RefundOf == id })
}

func (f fakeBackend) ListPayments(context.Context, audit.PaymentFilter) ([]audit.Payment, error) {
	return slices.Repeat(f.payments, pageSize+1), nil
}

func (fakeBackend) ListEntries(context.Context, ...audit.PaymentID) ([]audit.PostedEntry, error) {
	return []audit.PostedEntry{{At: time.Now(), Credit: audit.RefundsOwed}}, nil
}

func (f fakeBackend) ListPendingOutbound(_ context.Context, limit int) ([]audit.Payment, error) {
	return slices.Repeat(f.payments, limit), nil
}

func (fakeBackend) ListAccounts(_ context.Context, _, _ audit.Account, limit int) ([]audit.AccountSummary, error) {
	return slices.Repeat([]audit.AccountSummary{{Account: testAccount}}, limit), nil
}

func (fakeBackend) ListRecentlyActiveAccounts(_ context.Context, limit int) ([]audit.Account, error) {
	return slices.Repeat([]audit.Account{testAccount}, limit), nil
}

func (fakeBackend) ListUsage(context.Context, audit.Account) ([]audit.Usage, error) {
	return []audit.Usage{{}}, nil
}

func (fakeBackend) ListSellers(context.Context, *common.Address) ([]audit.Seller, error) {
	return []audit.Seller{{Address: testWallet}}, nil
}

func (fakeBackend) ListActions(_ context.Context, _ string, limit int) ([]audit.Action, error) {
	return slices.Repeat([]audit.Action{{At: time.Now(), Kind: audit.RetryAction}}, limit), nil
}

func (fakeBackend) ListRestrictions(context.Context) ([]audit.Restriction, error) {
	return []audit.Restriction{{Kind: audit.BlockAction, Target: testWallet.Hex()}}, nil
}

func (fakeBackend) CheckCompliance(context.Context, audit.Account, audit.Period, audit.Thresholds) (audit.Compliance, error) {
	return audit.Compliance{Flags: slices.Repeat([]audit.Flag{{Severity: audit.SeverityInfo}}, 5)}, nil
}

func (fakeBackend) ListDailyTotals(context.Context, time.Time) ([]audit.DayTotals, error) {
	return []audit.DayTotals{{Day: time.Now().Truncate(day), GasWei: decimal.NewFromInt(1)}}, nil
}

func (fakeBackend) ListTrailEntries(context.Context, audit.Account, audit.Period, *audit.Cursor, int) (audit.TrailPage, error) {
	return audit.TrailPage{Entries: []audit.TrailEntry{{Operation: new("echo")}}, Next: new(audit.Cursor)}, nil
}

func (fakeBackend) GetLastReport(context.Context) (audit.StoredReport, error) {
	return audit.StoredReport{Count: 2, Discrepancies: []audit.Discrepancy{{Kind: "unexplained_transfer", PaymentID: audit.NewPaymentID(), Transaction: testTransaction}}}, nil
}

func (fakeBackend) ExecuteAction(_ context.Context, request operator.ActionRequest) (operator.ActionResult, error) {
	return operator.ActionResult{Summary: "the summary", Applied: !request.DryRun, PaymentID: audit.NewPaymentID()}, nil
}

func (fakeBackend) GetPosition(context.Context) (treasury.Position, error) {
	return treasury.Position{Wallet: testWallet}, nil
}

func (fakeBackend) GetConfirmedBlock(context.Context) (uint64, error) { return 1, nil }

func (fakeBackend) GetBalance(context.Context, common.Address, uint64) (usdc.Amount, error) {
	return 1, nil
}

func (fakeBackend) GetStats() relay.Stats {
	return relay.Stats{Keys: []txmanager.KeyStats{{Wei: big.NewInt(1)}}}
}

// testBrowser has a session with a console.
type testBrowser struct {
	t       *testing.T
	handler http.Handler
	cookie  *http.Cookie
}

func startConsole(t *testing.T, payments ...audit.Payment) testBrowser {
	catalog, err := tools.NewCatalog(nil)
	if err != nil {
		t.Fatal(err)
	}
	catalog = catalog.WithFiles(nil, []tools.FileError{{Path: "tools.yaml", RetainedToolCount: 1}})
	backend := fakeBackend{payments}
	browser := testBrowser{t: t, handler: New(Config{
		Token: "token", Network: usdc.Network{Explorer: "https://explorer.example"}, PayTo: common.Address{3},
		Payments: backend, Transfers: backend, Accounts: backend, Actions: backend, Reports: backend, Reconciliations: backend,
		Operator: backend, Treasury: backend, Chain: backend, Relay: backend,
		Catalog: func() *tools.Catalog { return catalog }, CheckReady: func(context.Context) error { return nil },
		ClientIP: func(*http.Request) string { return "127.0.0.1" }, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})}
	browser.cookie, err = http.ParseSetCookie(browser.assertResponse("POST /sign-in", "token=token", http.StatusSeeOther, "").Get("Set-Cookie"))
	if err != nil {
		t.Fatal(err)
	}
	return browser
}

// assertResponse sends a request to route, a method and a path, and checks the status and a part of the body.
func (b testBrowser) assertResponse(route, form string, expectedStatus int, expectedText string) http.Header {
	b.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, response := httptest.NewRequest(method, path, strings.NewReader(form)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if b.cookie != nil {
		request.AddCookie(b.cookie)
	}
	b.handler.ServeHTTP(response, request)
	if response.Code != expectedStatus || !strings.Contains(response.Body.String(), expectedText) {
		b.t.Errorf("%s: status %d, expected %d and a body with %q", route, response.Code, expectedStatus, expectedText)
	}
	return response.Header()
}

func TestEveryPageRenders(t *testing.T) {
	call := audit.Payment{
		ID: audit.NewPaymentID(), Kind: audit.KindCall, State: audit.RefundPending, Tool: "echo", To: testWallet, SettledAt: new(time.Now()),
		Share: audit.SellerShare{Seller: testWallet}, Inclusion: audit.Inclusion{Tx: testTransaction, Block: 1}, FailureCode: audit.ResultUncollected,
	}
	refund := audit.Payment{
		ID: audit.NewPaymentID(), Kind: audit.KindRefund, State: audit.Authorized, RefundOf: call.ID, Inclusion: call.Inclusion,
		FailureCode: audit.TransferBlocked, FailureMessage: "the token is paused",
	}
	withdrawal := audit.Payment{ID: audit.NewPaymentID(), Kind: audit.KindWithdrawal, State: audit.Authorized, Account: testAccount, WriteOffRequested: true}
	browser := startConsole(t, call, refund, withdrawal)
	for path, expectedText := range map[string]string{
		"/overview":                           "receives payments",
		"/payments?tool=echo":                 "&amp;tool=echo",
		"/payments/" + call.ID.String():       "The refund is blocked: the token is paused",
		"/payments/" + refund.ID.String():     "action=write_off",
		"/payments/" + withdrawal.ID.String(): "to be written off",
		"/refunds":                            "These are the oldest 200",
		"/accounts":                           "?cursor=agent",
		"/accounts/agent%3aagt_example":       "?cursor=",
		"/compliance":                         "These are the first 200",
		"/sellers":                            testWallet.Hex(),
		"/tools":                              "last valid version: 1 tool",
		"/blocked":                            "action=unblock",
		"/actions":                            "These are the latest 200",
		"/act?action=credit":                  "Amount in USDC",
		"/sign-in":                            `name="token"`,
	} {
		browser.assertResponse("GET "+path, "", http.StatusOK, expectedText)
	}
	browser.assertResponse("POST /act", "action=retry", http.StatusOK, `id="confirm"`)
	browser.assertResponse("POST /act", "action=retry&confirm=yes", http.StatusOK, "<b>Done</b> the summary")
	browser.assertResponse("POST /act", "action=credit&amount=x", http.StatusUnprocessableEntity, `role="alert"`)
	browser.assertResponse("POST /sign-in", "token=wrong", http.StatusUnauthorized, "token is incorrect")
}

func TestVoidedPaymentPageSaysWhetherItJoinedACall(t *testing.T) {
	failedRun := audit.Payment{ID: audit.NewPaymentID(), Kind: audit.KindCall, State: audit.Voided, FailureMessage: "the upstream timed out"}
	joined := audit.Payment{ID: audit.NewPaymentID(), Kind: audit.KindCall, State: audit.Voided, JoinedTo: audit.NewPaymentID()}
	browser := startConsole(t, failedRun, joined)
	browser.assertResponse("GET /payments/"+failedRun.ID.String(), "", http.StatusOK, "nothing was charged, because its call did not complete")
	browser.assertResponse("GET /payments/"+failedRun.ID.String(), "", http.StatusOK, failedRun.FailureMessage)
	browser.assertResponse("GET /payments/"+joined.ID.String(), "", http.StatusOK, "nothing was charged, because its request joined an earlier call")
	browser.assertResponse("GET /payments/"+joined.ID.String(), "", http.StatusOK, "/payments/"+joined.JoinedTo.String())
	browser.assertResponse("GET /payments", "", http.StatusOK, "not charged")
}

func TestUnknownRoutesAreAuthenticatedBeforeTheyAreNotFound(t *testing.T) {
	browser := startConsole(t)
	signedOut := testBrowser{t: t, handler: browser.handler}
	for _, route := range []string{"GET /unknown", "DELETE /payments", "GET /sign-in/../payments", "GET /sign-%69n"} {
		signedOut.assertResponse(route, "", http.StatusUnauthorized, `name="token"`)
		browser.assertResponse(route, "", http.StatusNotFound, "There is no route")
	}
	for _, route := range []string{"GET /api/unknown", "GET /%61pi/payments", "OPTIONS /api/actions"} {
		browser.assertResponse(route, "", http.StatusUnauthorized, "Authorization: Bearer")
	}
}
