// Makes one request with a stock client, and prints its response, or the error it threw, as JSON.
// Usage: WALLET_KEY=0x... [API_KEY=...] node account.js CLIENT URL [BODY]
import { privateKeyToAccount } from "viem/accounts";

const [name, url, body] = process.argv.slice(2);
const signer = privateKeyToAccount(process.env.WALLET_KEY);

async function v2(configure) {
  const { wrapFetchWithPayment, x402Client } = await import("@x402/fetch");
  const { registerExactEvmScheme } = await import("@x402/evm/exact/client");
  return wrapFetchWithPayment(fetch, configure(registerExactEvmScheme(new x402Client(), { signer })));
}
const v1 = async (...options) => (await import("x402-fetch")).wrapFetchWithPayment(fetch, signer, ...options);
const signIn = () => import("@x402/extensions/sign-in-with-x");

const clients = {
  "@x402/fetch": () => v2((client) => client),
  "@x402/fetch up to $50": () => v2((client) => client.setSpendControls({ maxAmountPerPayment: "$50" })),
  "x402-fetch": () => v1(),
  "x402-fetch up to $50": () => v1(50_000_000n),
  async createSIWxClientExtension() {
    const { createSIWxClientExtension } = await signIn();
    return v2((client) => client.registerExtension(createSIWxClientExtension({ signers: [signer] })));
  },
  wrapFetchWithSIWx: async () => (await signIn()).wrapFetchWithSIWx(fetch, signer),
};

const send = await clients[name]();
// A plain object, because x402-fetch drops a Headers object when it pays.
const headers = { "Content-Type": "application/json", ...(process.env.API_KEY && { "X-API-Key": process.env.API_KEY }) };
try {
  const response = await send(url, body ? { method: "POST", headers, body } : { headers });
  console.log(JSON.stringify({ status: response.status, body: await response.text() }));
} catch (error) {
  console.log(JSON.stringify({ status: 0, body: error.message }));
}
