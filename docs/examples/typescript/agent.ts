// This agent finds a tool over MCP and pays for one call.
// Usage: npm install, then TOLLGATE_WALLET_KEY=0x... node agent.ts GATEWAY_URL
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { x402Client } from "@x402/core/client";
import type { PaymentRequired, SettleResponse } from "@x402/core/types";
import { registerExactEvmScheme } from "@x402/evm/exact/client";
import { privateKeyToAccount } from "viem/accounts";

const signer = privateKeyToAccount(process.env.TOLLGATE_WALLET_KEY as `0x${string}`);
// By default this signs for at most 1 USDC a call.
const wallet = registerExactEvmScheme(new x402Client(), { signer });

const mcp = new Client({ name: "example", version: "1.0.0" });
await mcp.connect(new StreamableHTTPClientTransport(new URL(`${process.argv[2]}/mcp`)));

const { tools } = await mcp.listTools();
for (const tool of tools) console.log(`${tool.name}: ${tool.description}`);

const call = {
  name: "calculate_position_size",
  arguments: { equity: "100000", entry_price: "185.50", stop_price: "180.00", direction: "long" },
};
let result = await mcp.callTool(call);
const challenge = result.structuredContent as PaymentRequired | undefined;
if (result.isError && challenge?.accepts) {
  result = await mcp.callTool({ ...call, _meta: { "x402/payment": await wallet.createPaymentPayload(challenge) } });
}
await mcp.close();
if (result.isError) throw new Error(JSON.stringify(result.content));

console.log(JSON.stringify(result.structuredContent));
console.log(`Paid in ${(result._meta?.["x402/payment-response"] as SettleResponse).transaction}`);
