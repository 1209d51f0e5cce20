// Lists tools and makes calls with the official MCP SDK, and prints the responses as JSON.
// Usage: node mcp.js METHOD URL CALLS [TOLLGATE], where METHOD is unpaid, x402, key or proxy and CALLS is a JSON array.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [paymentMethod, url, calls, tollgate] = process.argv.slice(2);
const { WALLET_KEY, API_KEY } = process.env;

const client = new Client({ name: "interop", version: "1.0.0" });
// These include any line on the MCP proxy's standard output that is not an MCP message.
const errors = [];
client.onerror = (error) => errors.push(error.message);
await client.connect(
  paymentMethod === "proxy"
    ? new StdioClientTransport({ command: tollgate, args: ["mcp", url, "--budget", "0.025"], env: { TOLLGATE_WALLET_KEY: WALLET_KEY } })
    : new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: paymentMethod === "key" ? { Authorization: `Bearer ${API_KEY}` } : {} } }),
);

async function sign(challenge) {
  const { x402Client } = await import("@x402/core/client");
  const { registerExactEvmScheme } = await import("@x402/evm/exact/client");
  const { privateKeyToAccount } = await import("viem/accounts");
  return registerExactEvmScheme(new x402Client(), { signer: privateKeyToAccount(WALLET_KEY) }).createPaymentPayload(challenge);
}

// The SDK checks results only against tools that it has listed.
const { tools } = await client.listTools();
const results = [];
for (const call of JSON.parse(calls)) {
  let result = await client.callTool(call);
  if (paymentMethod === "x402") result = await client.callTool({ ...call, _meta: { "x402/payment": await sign(result.structuredContent) } });
  results.push(result);
}
console.log(JSON.stringify({ tools, results, errors }));
await client.close();
