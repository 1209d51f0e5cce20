package main

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

func TestManifestProbesPassWithoutGas(t *testing.T) {
	t.Parallel()
	r := gatewaytest.New(t, func(r *gatewaytest.Harness) { r.Options.Settings.AdminListen = "127.0.0.1:0" })
	agent, paid := r.NewFundedAgent(r.NewWallet(), gatewaytest.Price), r.NewPaidRequest(r.NewWallet(), gatewaytest.EchoToolPath, "{}")
	paid.IdempotencyKey = "a-key-that-is-long-enough"
	result := r.Do(paid).AssertStatus(t, http.StatusOK).Body
	r.WaitUntilIdle()
	r.Options.Secrets.RelayerKeys[0] = r.Chain.NewKeyWallet().Key
	r.Crash()
	r.Replica = gatewaytest.Must(r.TryStartReplica())(t)

	r.Get("/readyz").AssertStatus(t, http.StatusServiceUnavailable, "detail", "no relayer key has the balance for 300000 gas")
	r.Do(agent.NewPostRequest(gatewaytest.EchoToolPath, "{}")).AssertStatus(t, http.StatusOK)
	gatewaytest.AssertEqual(t, "the result of a retry", r.Do(paid).AssertStatus(t, http.StatusOK).Body, result)

	probePath := regexp.MustCompile(`httpGet: \{path: (/\w+), port: admin\}|http://127.0.0.1:8403(/\w+)`)
	probes := probePath.FindAllStringSubmatch(readManifest(t, "kubernetes/deployment.yaml")+readManifest(t, "compose/compose.yaml"), -1)
	gatewaytest.AssertEqual(t, "the number of probes", len(probes), 4)
	for _, probe := range probes {
		response := gatewaytest.Must(http.Get(r.AdminURL + probe[1] + probe[2]))(t) //nolint:bodyclose // closed below
		gatewaytest.RequireNoError(t, response.Body.Close())
		gatewaytest.AssertEqual(t, probe[0], response.StatusCode, http.StatusOK)
	}
}
