// An application that calls one tool through a stock client, given no options, as standard input directs.
// The line "call" aborts the attempt in progress, if any, and starts another at once. The line "abort" only aborts.
// It prints one line of JSON for each attempt that was not aborted.
// Usage: WALLET_KEY=0x... API_KEY=... node application.js CLIENT GATEWAY_URL TOOL ARGUMENTS TOLLGATE
import { createInterface } from "node:readline";
import { privateKeyToAccount } from "viem/accounts";

const [clientName, gatewayUrl, tool, body, tollgate] = process.argv.slice(2);
const { WALLET_KEY, API_KEY, RPC_URL } = process.env;
const signer = privateKeyToAccount(WALLET_KEY);

async function createPaymentClient() {
  const { x402Client } = await import("@x402/core/client");
  const { registerExactEvmScheme } = await import("@x402/evm/exact/client");
  return registerExactEvmScheme(new x402Client(), { signer });
}

function createHttpCaller(send, decodeReceipt, headers = {}) {
  return async (signal) => {
    const init = { method: "POST", headers: { "Content-Type": "application/json", ...headers }, body, signal };
    const response = await send(`${gatewayUrl}/tools/${tool}/call`, init);
    const receipt = response.headers.get("PAYMENT-RESPONSE") ?? response.headers.get("X-PAYMENT-RESPONSE");
    return { status: response.status, body: (await response.text()).trim(), receipt: receipt && decodeReceipt(receipt) };
  };
}

// callTool takes the parameters and a signal, since the two SDK versions order their arguments differently.
function createMcpCaller(callTool, paymentClient) {
  return async (signal) => {
    const params = { name: tool, arguments: JSON.parse(body) };
    let result = await callTool(params, signal);
    if (paymentClient) {
      result = await callTool({ ...params, _meta: { "x402/payment": await paymentClient.createPaymentPayload(result.structuredContent) } }, signal);
    }
    return { status: result.isError ? result._meta["tollgate/status"] : 200, body: result.content[0].text, spending: result.content[1]?.text };
  };
}

const clientInfo = { name: "interop", version: "1.0.0" };
const mcpUrl = new URL(`${gatewayUrl}/mcp`);
const withApiKey = { requestInit: { headers: { "X-API-Key": API_KEY } } };

async function connectSdk(transport) {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const client = new Client(clientInfo);
  await client.connect(transport);
  return (params, signal) => client.callTool(params, undefined, { signal });
}

async function connectSdkOverHttp(options) {
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  return connectSdk(new StreamableHTTPClientTransport(mcpUrl, options));
}

const callerFactories = {
  async "@x402/fetch"() {
    const { wrapFetchWithPayment, decodePaymentResponseHeader } = await import("@x402/fetch");
    return createHttpCaller(wrapFetchWithPayment(fetch, await createPaymentClient()), decodePaymentResponseHeader);
  },
  async "x402-fetch"() {
    const { wrapFetchWithPayment, decodeXPaymentResponse } = await import("x402-fetch");
    return createHttpCaller(wrapFetchWithPayment(fetch, signer), decodeXPaymentResponse);
  },
  "fetch with an API key": () => createHttpCaller(fetch, undefined, { "X-API-Key": API_KEY }),
  "MCP SDK 1 with x402": async () => createMcpCaller(await connectSdkOverHttp(), await createPaymentClient()),
  "MCP SDK 1 with an API key": async () => createMcpCaller(await connectSdkOverHttp(withApiKey)),
  async "MCP SDK 2 with an API key"() {
    const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
    const client = new Client(clientInfo);
    await client.connect(new StreamableHTTPClientTransport(mcpUrl, withApiKey));
    return createMcpCaller((params, signal) => client.callTool(params, { signal }));
  },
  async "MCP host behind the MCP proxy"() {
    const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
    const env = { TOLLGATE_WALLET_KEY: WALLET_KEY, TOLLGATE_RPC_URL: RPC_URL ?? "" };
    return createMcpCaller(await connectSdk(new StdioClientTransport({ command: tollgate, args: ["mcp", gatewayUrl, "--budget", "0.025"], env })));
  },
};

const callTool = await callerFactories[clientName]();
let controller;

async function runAttempt() {
  controller = new AbortController();
  const { signal } = controller;
  const outcome = await callTool(signal).catch((error) => ({ status: 0, body: error.message }));
  if (signal.aborted) return;
  controller = undefined;
  console.log(JSON.stringify(outcome));
}

for await (const command of createInterface({ input: process.stdin })) {
  controller?.abort();
  if (command === "call") runAttempt();
}
process.exit();
