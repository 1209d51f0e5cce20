package gatewaytest

import (
	"net/http"

	"github.com/tollgate/tollgate/contracts/usdc"
)

// Agent is a registered agent with one of its keys.
type Agent struct{ ID, APIKey string }

// RegisterAgent registers an agent with a zero balance.
func (h *Harness) RegisterAgent() Agent {
	h.T.Helper()
	response := h.Do(Request{Path: "/v1/agents/register", Body: `{"agent_name":"test"}`}).AssertStatus(h.T, http.StatusCreated)
	return Agent{ID: response.Field("agent_id"), APIKey: response.Field("api_key")}
}

// NewPostRequest builds a POST request with the agent's API key.
func (a Agent) NewPostRequest(path, body string) Request {
	return Request{Path: path, Body: body, APIKey: a.APIKey}
}

// NewGetRequest builds a GET request with the agent's API key.
func (a Agent) NewGetRequest(path string) Request {
	return Request{Method: http.MethodGet, Path: path, APIKey: a.APIKey}
}

// NewDepositRequest builds a deposit request with its payment.
func (h *Harness) NewDepositRequest(agent Agent, wallet Wallet, amount usdc.Amount) Request {
	h.T.Helper()
	request := agent.NewPostRequest("/v1/billing/deposit", `{"amount":"`+amount.String()+`"}`)
	request.Payment = h.NewPaymentFor(wallet, request)
	return request
}

// NewFundedAgent registers an agent, and deposits amount for it from wallet.
func (h *Harness) NewFundedAgent(wallet Wallet, amount usdc.Amount) Agent {
	h.T.Helper()
	agent := h.RegisterAgent()
	h.Do(h.NewDepositRequest(agent, wallet, amount)).AssertStatus(h.T, http.StatusOK, "balance", amount.String())
	return agent
}

// NewLimitedKey returns owner with a new API key. limits is the JSON body that creates the key.
func (h *Harness) NewLimitedKey(owner Agent, limits string) Agent {
	h.T.Helper()
	return Agent{ID: owner.ID, APIKey: h.Do(owner.NewPostRequest("/v1/agents/keys", limits)).AssertStatus(h.T, http.StatusCreated).Field("api_key")}
}

// AssertAccountBalance fails the test unless the agent's balance equals amount.
func (h *Harness) AssertAccountBalance(agent Agent, amount usdc.Amount) {
	h.T.Helper()
	h.Do(agent.NewGetRequest("/v1/billing/balance")).AssertStatus(h.T, http.StatusOK, "balance", amount.String())
}
