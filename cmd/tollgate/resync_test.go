package main

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/payment/client"
)

func TestResyncAndAssignCommandsRestoreADeposit(t *testing.T) {
	t.Parallel()
	o := startOperatorEnv(t)
	var agent struct {
		ID     string `json:"agent_id"`
		APIKey string `json:"api_key"`
	}
	gatewaytest.RequireNoError(t, json.Unmarshal([]byte(o.sendRequest(t, http.DefaultClient, http.MethodPost, "/v1/agents/register", `{"agent_name":"a"}`).body), &agent))
	wallet := newFundedWallet(t, o.chain)
	request := gatewaytest.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, o.url+"/v1/billing/deposit", strings.NewReader(`{"amount":"0.25"}`)))(t)
	request.Header.Set("X-API-Key", agent.APIKey)
	response, err := (&client.Transport{Signer: client.KeySigner(wallet.Key), MaxPrice: gatewaytest.InitialBalance}).RoundTrip(request)
	gatewaytest.RequireNoError(t, err)
	gatewaytest.RequireNoError(t, response.Body.Close())
	gatewaytest.AssertEqual(t, "deposit status", response.StatusCode, http.StatusOK)
	o.server.WaitForOutput(`"msg":"deposit".*"agent_id":"(` + agent.ID + `)"`)
	o.server.Kill()

	// Simulate restoring a backup from before the deposit.
	database := gatewaytest.Must(pgx.Connect(t.Context(), o.Secrets.DatabaseURL))(t)
	defer func() { _ = database.Close(t.Context()) }()
	gatewaytest.Must(database.Exec(t.Context(), `SET LOCAL session_replication_role = replica;
		DELETE FROM trail; DELETE FROM entries; DELETE FROM payments; UPDATE accounts SET balance = 0, funded = 0, lines = 0`))(t)

	assertContains(t, o.runAction(t, "resync", "--dry-run"), "deposit", "0.25", wallet.Address.Hex(), "Unassigned deposits: 1", "dry run")
	assertContains(t, o.runCommand(t, 1, "resync", "--dry-run", "--reason", "restore", "--wallet", wallet.Address.Hex()).Log(), "a dry run cannot name one")
	var output resyncOutput
	gatewaytest.RequireNoError(t, json.Unmarshal([]byte(o.runAction(t, "resync", "--json")), &output))
	gatewaytest.AssertEqual(t, "transfers", len(output.Transfers), 1)
	deposit := output.Transfers[0].PaymentID.String()
	assertContains(t, o.runCommand(t, 1, "assign", deposit, "agt_nobody", "--reason", "restore").Log(), "there is no agent")
	assertContains(t, o.runAction(t, "assign", deposit, agent.ID), "as a deposit of "+agent.ID, "Done.")
	assertContains(t, o.runAction(t, "resync"), "Transfers recorded: 0.")
	assertContains(t, o.runCommand(t, 0, "reconcile").Stdout(), "of which 0.25 is owed", "The ledger matches the chain.")
}
