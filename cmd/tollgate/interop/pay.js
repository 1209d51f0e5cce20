// Makes one call with a stock client, given no options, and prints its response as JSON.
// Usage: WALLET_KEY=0x... node pay.js PACKAGE URL BODY
import { privateKeyToAccount } from "viem/accounts";

const [name, url, body] = process.argv.slice(2);
const signer = privateKeyToAccount(process.env.WALLET_KEY);

const clients = {
  async "@x402/fetch"() {
    const { wrapFetchWithPayment, x402Client, decodePaymentResponseHeader } = await import("@x402/fetch");
    const { registerExactEvmScheme } = await import("@x402/evm/exact/client");
    return {
      pay: wrapFetchWithPayment(fetch, registerExactEvmScheme(new x402Client(), { signer })),
      decode: decodePaymentResponseHeader,
      header: "PAYMENT-RESPONSE",
    };
  },
  async "x402-fetch"() {
    const { wrapFetchWithPayment, decodeXPaymentResponse } = await import("x402-fetch");
    return { pay: wrapFetchWithPayment(fetch, signer), decode: decodeXPaymentResponse, header: "X-PAYMENT-RESPONSE" };
  },
};

const { pay, decode, header } = await clients[name]();
const response = await pay(url, { method: "POST", headers: { "Content-Type": "application/json" }, body });
const receipt = response.headers.get(header);
console.log(
  JSON.stringify({
    status: response.status,
    body: (await response.text()).trim(),
    paymentId: response.headers.get("X-Payment-Id"),
    receipt: receipt && decode(receipt),
  }),
);
