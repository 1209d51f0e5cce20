package httpapi

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/labstack/echo/v4"

	"github.com/tollgate/tollgate/audit"
	"github.com/tollgate/tollgate/audit/accounts"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway"
	"github.com/tollgate/tollgate/gateway/protocol"
	"github.com/tollgate/tollgate/payment"
	"github.com/tollgate/tollgate/payment/treasury"
	"github.com/tollgate/tollgate/payment/x402"
)

// Withdrawer creates the transfers of a withdrawal.
type Withdrawer interface {
	Withdraw(ctx context.Context, request treasury.WithdrawalRequest) ([]audit.Payment, error)
}

// billingHandler serves the routes of a prepaid account's balance.
type billingHandler struct {
	accounts      *accounts.Store
	pipeline      *gateway.Pipeline
	treasury      Withdrawer
	protocols     *protocol.Set
	authenticator *authenticator
	bodies        bodyReader
	lowBalance    usdc.Amount
	log           *slog.Logger
}

type balanceBody struct {
	Agent     audit.AgentID `json:"agent_id"`
	Balance   usdc.Amount   `json:"balance"`
	IsLow     bool          `json:"is_low"`
	UpdatedAt time.Time     `json:"updated_at"`
}

func (h *billingHandler) loadBalance(ctx context.Context, agent audit.AgentID) (*balanceBody, error) {
	account, err := h.accounts.GetAccountBalance(ctx, agent.Account())
	if err != nil {
		return nil, payment.WrapStoreError(err)
	}
	return &balanceBody{Agent: agent, Balance: account.Balance, IsLow: account.Balance < h.lowBalance, UpdatedAt: account.UpdatedAt}, nil
}

func (h *billingHandler) getBalance(c echo.Context, key *audit.APIKey) error {
	balance, err := h.loadBalance(c.Request().Context(), key.Agent)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, balance)
}

func (h *billingHandler) getUsage(c echo.Context, key *audit.APIKey) error {
	usage, err := h.accounts.ListUsage(c.Request().Context(), key.Agent.Account())
	if err != nil {
		return payment.WrapStoreError(err)
	}
	return c.JSON(http.StatusOK, struct {
		Usage []audit.Usage `json:"usage"`
	}{usage})
}

func (h *billingHandler) createDeposit(c echo.Context, key *audit.APIKey) error {
	body, err := readStrictObject[struct {
		Amount *amountField `json:"amount"`
	}](c, h.bodies)
	if err != nil {
		return err
	}
	if body.Amount == nil {
		return newMissingFieldError("amount")
	}
	ctx, amount := c.Request().Context(), usdc.Amount(*body.Amount)
	if amount < payment.MinDeposit {
		return newAPIError(http.StatusBadRequest, "Invalid amount: a deposit is at least %s", payment.MinDeposit)
	}
	offered, err := decodePayment(c, h.protocols)
	if err != nil {
		return err
	}
	// The API key names the account, and cannot pay for its own deposit.
	if offered.IsReusable {
		offered = protocol.Payment{}
	}
	paid, err := h.pipeline.ChargeDeposit(ctx, key.Agent, amount, offered.Payment)
	if err != nil {
		return setErrorReceipt(c, offered, err)
	}
	// The chain does not name the agent, so after a database restore this line is the only record of it.
	h.log.InfoContext(ctx, "deposit", "payment_id", paid.ID, "agent_id", key.Agent, "wallet", paid.From, "amount", paid.Value, "transaction", paid.Inclusion.Tx,
		"status", paid.State)
	if err := setPaymentHeaders(c, offered, paid); err != nil {
		return err
	}
	// The payment has settled, so a failure to read the balance only omits it from the response.
	balance, _ := h.loadBalance(ctx, key.Agent)
	status := http.StatusOK
	if paid.State != audit.Delivered {
		status = http.StatusAccepted
	}
	return c.JSON(status, struct {
		*balanceBody
		PaymentID audit.PaymentID `json:"payment_id"`
		Status    audit.State     `json:"status"`
		Amount    usdc.Amount     `json:"amount"`
	}{balance, paid.ID, paid.State, paid.Value})
}

type transferBody struct {
	PaymentID audit.PaymentID `json:"payment_id"`
	Wallet    string          `json:"wallet"`
	Amount    usdc.Amount     `json:"amount"`
}

func (h *billingHandler) createWithdrawal(c echo.Context) error {
	body, err := readStrictObject[struct {
		Amount *amountField  `json:"amount"`
		Wallet *addressField `json:"wallet"`
		Agent  *nameField    `json:"agent_id"`
	}](c, h.bodies)
	if err != nil {
		return err
	}
	if body.Amount == nil {
		return newMissingFieldError("amount")
	}
	request := treasury.WithdrawalRequest{
		Amount: usdc.Amount(*body.Amount), Wallet: (*common.Address)(body.Wallet), Agent: audit.AgentID(body.Agent.getText()),
		IdempotencyKey: c.Request().Header.Get(x402.HeaderIdempotencyKey),
	}
	if err := h.authorizeWithdrawal(c, &request); err != nil {
		return err
	}
	transfers, err := h.treasury.Withdraw(c.Request().Context(), request)
	if err != nil {
		return err
	}
	transferBodies := make([]transferBody, len(transfers))
	for index, transfer := range transfers {
		transferBodies[index] = transferBody{transfer.ID, transfer.To.Hex(), transfer.Value}
	}
	return c.JSON(http.StatusAccepted, struct {
		PaymentID audit.PaymentID `json:"payment_id"`
		Agent     audit.AgentID   `json:"agent_id"`
		Amount    usdc.Amount     `json:"amount"`
		Transfers []transferBody  `json:"transfers"`
	}{transfers[0].ID, transfers[0].Account.Agent(), request.Amount, transferBodies})
}

// authorizeWithdrawal binds request to its caller: the account's owner, or, in case the key is lost, a wallet that signs in.
func (h *billingHandler) authorizeWithdrawal(c echo.Context, request *treasury.WithdrawalRequest) error {
	if hasAPIKey(c) {
		owner, err := h.authenticator.authenticateOwnerKey(c)
		if err != nil {
			return err
		}
		if request.Agent != "" && request.Agent != owner.Agent {
			return newAPIError(http.StatusForbidden, "The API key does not belong to agent_id")
		}
		request.Agent = owner.Agent
		return nil
	}
	signer, err := h.authenticator.authenticateWallet(c)
	if err != nil {
		return err
	}
	if request.Wallet != nil && *request.Wallet != signer {
		return newAPIError(http.StatusForbidden, "A wallet can withdraw only to itself")
	}
	request.Wallet, request.SignedIn = &signer, true
	return nil
}
