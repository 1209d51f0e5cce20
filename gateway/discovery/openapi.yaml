# The routes that every gateway has. A path for each tool is added from the catalog.
info:
  title: Tollgate
  version: "1"
  description: >-
    Tools that are paid for by the call in USDC, over x402 or from a prepaid balance. Call without a payment to get
    the terms in a 402, sign them, and call again. A failed call is refunded or voided. Amounts are decimal strings in
    USDC, except in x402 terms, which count micro-USDC. Every GET route also takes HEAD.
tags:
  - {name: tools, description: The tools of the catalog}
  - {name: calls, description: Calling any tool and following its payment}
  - {name: agents, description: Prepaid accounts and their keys}
  - {name: billing, description: Prepaid balances}
  - {name: audit, description: A caller's own history}
  - {name: sellers, description: A seller's earnings}
  - {name: discovery, description: The catalog}
  - {name: health, description: Probes}
security: []
paths:
  /tools/{name}/call:
    parameters: [{$ref: "#/components/parameters/ToolName"}]
    post:
      operationId: callTool
      summary: Call a tool
      tags: [calls]
      security: &payers [{x402: []}, {x402v1: []}, {apiKey: []}, {bearer: []}, {}]
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody:
        description: The tool's arguments
        content: {application/json: {schema: {type: object}}}
      responses:
        "200":
          description: The tool's output, in its own content type
          headers: &receipts
            X-Payment-Id: {$ref: "#/components/headers/PaymentId"}
            Payment-Response: {$ref: "#/components/headers/Receipt"}
            X-Payment-Response: {$ref: "#/components/headers/Receipt"}
          content: {"*/*": {}}
        <<: &callFailures
          "400": {$ref: "#/components/responses/BadRequest"}
          "401": {$ref: "#/components/responses/Unauthorized"}
          "402": {$ref: "#/components/responses/PaymentRequired"}
          "403": {$ref: "#/components/responses/Forbidden"}
          "404": {$ref: "#/components/responses/NotFound"}
          "409": {$ref: "#/components/responses/Conflict"}
          "410": {$ref: "#/components/responses/Gone"}
          "413": {$ref: "#/components/responses/TooLarge"}
          "422": {$ref: "#/components/responses/InvalidArguments"}
          "429": {$ref: "#/components/responses/RateLimited"}
          "500": {$ref: "#/components/responses/ToolFailed"}
          "503": {$ref: "#/components/responses/Unavailable"}
          default: {$ref: "#/components/responses/Error"}
    get:
      operationId: probeTool
      summary: Ask a tool's price without running it
      tags: [calls]
      responses:
        "402": {$ref: "#/components/responses/PaymentRequired"}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Error"}
  /v1/tools/call:
    post:
      operationId: callNamedTool
      summary: Call the tool that the body names
      tags: [calls]
      security: *payers
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NamedCall"}}}}
      responses:
        "200":
          description: The tool's output
          headers: *receipts
          content: {application/json: {schema: {$ref: "#/components/schemas/NamedResult"}}}
        <<: *callFailures
  /v1/payments/{id}:
    get:
      operationId: getPayment
      summary: Follow a payment, and its refund
      tags: [calls]
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: The payment, content: {application/json: {schema: {$ref: "#/components/schemas/Payment"}}}}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Error"}
  /v1/payments/{id}/result:
    get:
      operationId: getResult
      summary: Fetch a call's kept result, as its payer
      description: A result that nobody had collected is charged once it is sent.
      tags: [calls]
      security: [{apiKey: []}, {bearer: []}, {wallet: []}]
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: The tool's output, content: {"*/*": {}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "402": {$ref: "#/components/responses/SignInRequired"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "410": {$ref: "#/components/responses/Gone"}
        default: {$ref: "#/components/responses/Error"}
  /mcp:
    post:
      operationId: mcp
      summary: List and call the tools over MCP's streamable HTTP transport
      description: A payment goes in the call's _meta, as in x402's MCP transport.
      tags: [calls]
      security: [{apiKey: []}, {bearer: []}, {}]
      requestBody:
        description: A JSON-RPC message
        required: true
        content: {application/json: {schema: {type: object}}}
      responses:
        "200": {description: The JSON-RPC response, content: {application/json: {}, text/event-stream: {}}}
        "202": {description: A notification was taken}
        default: {description: The transport rejected the message}
  /v1/agents/register:
    post:
      operationId: register
      summary: Open a prepaid account
      tags: [agents]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Registration"}}}}
      responses:
        "201":
          description: The agent and its first key
          content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Agent"}, {$ref: "#/components/schemas/Secret"}]}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "429": {$ref: "#/components/responses/RateLimited"}
        default: {$ref: "#/components/responses/Error"}
  /v1/agents/me:
    get:
      operationId: getAgent
      summary: Show the key's agent
      tags: [agents]
      security: &keys [{apiKey: []}, {bearer: []}]
      responses:
        "200": {description: The agent, content: {application/json: {schema: {$ref: "#/components/schemas/Agent"}}}}
        <<: &keyFailures
          "401": {$ref: "#/components/responses/Unauthorized"}
          default: {$ref: "#/components/responses/Error"}
  /v1/agents/keys:
    post:
      operationId: createKey
      summary: Make a key, with or without limits
      tags: [agents]
      security: *keys
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/KeyRequest"}}}}
      responses:
        "201":
          description: The key
          content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Key"}, {$ref: "#/components/schemas/Secret"}]}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "403": {$ref: "#/components/responses/Forbidden"}
        <<: *keyFailures
    get:
      operationId: listKeys
      summary: List the agent's keys
      tags: [agents]
      security: *keys
      responses:
        "200": {description: The keys, content: {application/json: {schema: {$ref: "#/components/schemas/Keys"}}}}
        "403": {$ref: "#/components/responses/Forbidden"}
        <<: *keyFailures
  /v1/agents/keys/{id}:
    delete:
      operationId: revokeKey
      summary: Revoke a key
      tags: [agents]
      security: *keys
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: The revoked key, content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        <<: *keyFailures
  /v1/billing/deposit:
    post:
      operationId: deposit
      summary: Pay into the account by x402
      tags: [billing]
      security: *keys
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/DepositRequest"}}}}
      responses:
        "200": {description: The deposit is credited, headers: *receipts, content: {application/json: {schema: {$ref: "#/components/schemas/Deposit"}}}}
        "202": {description: It is credited once it is confirmed, headers: *receipts, content: {application/json: {schema: {$ref: "#/components/schemas/Deposit"}}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        "402": {$ref: "#/components/responses/PaymentRequired"}
        "409": {$ref: "#/components/responses/Conflict"}
        "503": {$ref: "#/components/responses/Unavailable"}
        <<: *keyFailures
  /v1/billing/withdraw:
    post:
      operationId: withdraw
      summary: Send money back to the wallets that deposited it
      tags: [billing]
      security: &keysOrWallet [{apiKey: []}, {bearer: []}, {wallet: []}]
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/WithdrawalRequest"}}}}
      responses:
        "202": {description: The transfers are on their way, content: {application/json: {schema: {$ref: "#/components/schemas/Withdrawal"}}}}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        <<: &signInFailures
          "400": {$ref: "#/components/responses/BadRequest"}
          "401": {$ref: "#/components/responses/Unauthorized"}
          "402": {$ref: "#/components/responses/SignInRequired"}
          default: {$ref: "#/components/responses/Error"}
  /v1/billing/balance:
    get:
      operationId: getBalance
      summary: Show the balance
      tags: [billing]
      security: *keys
      responses:
        "200": {description: The balance, content: {application/json: {schema: {$ref: "#/components/schemas/Balance"}}}}
        <<: *keyFailures
  /v1/billing/usage:
    get:
      operationId: getUsage
      summary: Show spending by tool, net of credits
      tags: [billing]
      security: *keys
      responses:
        "200": {description: The spending, content: {application/json: {schema: {$ref: "#/components/schemas/Usage"}}}}
        <<: *keyFailures
  /v1/billing/pricing:
    get:
      operationId: getPricing
      summary: List the prices
      tags: [billing]
      responses:
        "200": {description: The prices, content: {application/json: {schema: {$ref: "#/components/schemas/Pricing"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/audit/trail:
    get:
      operationId: getTrail
      summary: Read the caller's history, newest first
      tags: [audit]
      security: *keysOrWallet
      parameters:
        - {$ref: "#/components/parameters/FromDate"}
        - {$ref: "#/components/parameters/ToDate"}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 200}}
        - {name: cursor, in: query, description: The last page's next_cursor, schema: {type: string}}
      responses:
        "200": {description: A page and the totals of the whole range, content: {application/json: {schema: {$ref: "#/components/schemas/Trail"}}}}
        <<: *signInFailures
  /v1/audit/compliance-check:
    get:
      operationId: checkCompliance
      summary: Check the caller's history, by default for the last 30 days
      tags: [audit]
      security: *keysOrWallet
      parameters: [{$ref: "#/components/parameters/FromDate"}, {$ref: "#/components/parameters/ToDate"}]
      responses:
        "200": {description: The flags, content: {application/json: {schema: {$ref: "#/components/schemas/Compliance"}}}}
        <<: *signInFailures
  /v1/sellers/me:
    get:
      operationId: getSeller
      summary: Show a wallet's earnings and payouts
      tags: [sellers]
      security: [{wallet: []}]
      responses:
        "200": {description: The earnings, content: {application/json: {schema: {$ref: "#/components/schemas/Seller"}}}}
        <<: *signInFailures
  /v1/tools/list:
    get:
      operationId: listTools
      summary: List the tools with their prices and schemas
      tags: [discovery]
      responses:
        "200": {description: The tools, content: {application/json: {schema: {$ref: "#/components/schemas/Tools"}}}}
        default: {$ref: "#/components/responses/Error"}
  /:
    get:
      operationId: browse
      summary: Search the storefront
      tags: [discovery]
      parameters:
        - {name: q, in: query, schema: {type: string, maxLength: 200}}
        - {name: page, in: query, schema: {type: integer, minimum: 1}}
      responses:
        "200": {description: A page of tools, content: {text/html: {}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        default: {$ref: "#/components/responses/Error"}
  /tools/{name}:
    get:
      operationId: showTool
      summary: Show a tool's page
      tags: [discovery]
      parameters: [{$ref: "#/components/parameters/ToolName"}]
      responses:
        "200": {description: The page, content: {text/html: {}}}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/Error"}
  /openapi.json:
    get:
      operationId: getOpenAPI
      summary: Get this document
      tags: [discovery]
      responses:
        "200": {description: OpenAPI 3.1, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
  /llms.txt:
    get:
      operationId: getLLMsText
      summary: Get a guide for language models
      tags: [discovery]
      responses:
        "200": {description: The guide in Markdown, content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
  /.well-known/x402:
    get:
      operationId: getManifest
      summary: List the URLs of the paid tools
      tags: [discovery]
      responses:
        "200": {description: The URLs, content: {application/json: {schema: {$ref: "#/components/schemas/Manifest"}}}}
        default: {$ref: "#/components/responses/Error"}
  /discovery/resources:
    get:
      operationId: listResources
      summary: List the paid tools with their x402 terms
      tags: [discovery]
      parameters:
        - {name: type, in: query, description: Every resource is of type http, schema: {type: string}}
        - {name: limit, in: query, description: More than 100 counts as 100, schema: {type: integer, minimum: 1, default: 20}}
        - {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
      responses:
        "200": {description: A page of resources, content: {application/json: {schema: {$ref: "#/components/schemas/Resources"}}}}
        "400": {$ref: "#/components/responses/BadRequest"}
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      operationId: checkAlive
      summary: Check that the process runs
      tags: [health]
      responses:
        "200": {description: It runs, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
  /readyz:
    get:
      operationId: checkReady
      summary: Check that a payment could be taken
      tags: [health]
      responses:
        "200": {description: It could, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        "503": {$ref: "#/components/responses/Unavailable"}

components:
  securitySchemes:
    x402: {type: apiKey, in: header, name: Payment-Signature, description: A signed x402 v2 payment}
    x402v1: {type: apiKey, in: header, name: X-Payment, description: A signed x402 v1 payment}
    apiKey: {type: apiKey, in: header, name: X-API-Key, description: A prepaid account's key}
    bearer: {type: http, scheme: bearer, description: A prepaid account's key}
    wallet: {type: apiKey, in: header, name: Sign-In-With-X, description: A wallet's response to a sign-in-with-x challenge}
  parameters:
    ToolName: {name: name, in: path, required: true, schema: {type: string}}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: A random key that makes a retry safe
      schema: {type: string, minLength: 16, maxLength: 255}
    FromDate: {name: from_date, in: query, description: A date or a timestamp, schema: {type: string}}
    ToDate: {name: to_date, in: query, description: A timestamp or a whole day, schema: {type: string}}
  headers:
    PaymentId: {description: The payment's id, schema: {type: string}}
    Receipt: {description: The x402 receipt as base64 JSON, schema: {type: string}}
    Challenge: {description: The x402 v2 challenge as base64 JSON, required: true, schema: {type: string, maxLength: 8192}}
    RetryAfter: {description: Seconds to wait, schema: {type: integer}}
  responses:
    Error: {description: Any other error, content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    BadRequest: {description: The request is invalid as described in detail, content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    Unauthorized: {description: The key or the sign-in is missing or was rejected, content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    Forbidden: {description: The key's limits or a block on the wallet forbid it, content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    NotFound: {description: The resource does not exist, content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    Gone: {description: A retry came after the result expired, content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    TooLarge: {description: The body is over the limit and the payment is unused, content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    PaymentRequired:
      description: There was no payment, it was rejected, or the balance is too low. Pay this challenge
      headers: &challenge {Payment-Required: {$ref: "#/components/headers/Challenge"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Challenge"}}}
    SignInRequired:
      description: Send a key, or sign the header's sign-in-with-x challenge. Nothing is to be paid
      headers: *challenge
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    InvalidArguments:
      description: The arguments are invalid. Correct them and send the same payment
      content: {application/json: {schema: {$ref: "#/components/schemas/Problems"}}}
    Conflict:
      description: Another request is processing the payment, or the idempotency key belongs to another request
      headers: &wait {Retry-After: {$ref: "#/components/headers/RetryAfter"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    RateLimited: {description: The address or wallet is over its limit, headers: *wait, content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    ToolFailed: {description: The tool failed and its payment is refunded or voided, headers: *receipts, content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
    Unavailable:
      description: An outage, or a payment that may still settle. Send the same request again, and do not pay again
      headers: *wait
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    Amount: {type: string, description: USDC, pattern: '^-?[0-9]+\.[0-9]{2,6}$', examples: ["0.003"]}
    Address: {type: string, pattern: "^0x[0-9a-fA-F]{40}$"}
    Transaction: {type: string, pattern: "^0x[0-9a-f]{64}$"}
    Time: {type: string, format: date-time}
    State: {type: string, enum: [authorized, settled, delivered, refund_pending, refunded, failed, written_off, reversed, voided]}
    Error:
      type: object
      required: [detail]
      properties:
        detail: {type: string}
        error: {type: string}
        reason: {type: string}
        payment_status: {$ref: "#/components/schemas/State"}
        tool: {type: string}
        payment_id: {type: string}
        transaction: {type: string}
        upstream_status: {type: integer}
        upstream_message: {type: string}
        cause: {type: string}
    Problems:
      type: object
      required: [detail]
      properties:
        detail: {type: array, items: {$ref: "#/components/schemas/Problem"}}
    Problem:
      type: object
      required: [loc, msg, type]
      properties:
        loc: {type: array, items: {type: [string, integer]}}
        msg: {type: string}
        type: {type: string}
    Challenge:
      type: object
      required: [detail, error, reason, x402Version, accepts]
      properties:
        detail: {type: string}
        error: {type: string}
        reason: {type: string}
        payment_status: {$ref: "#/components/schemas/State"}
        payment_id: {type: string, description: Set if the payment failed to settle}
        x402Version: {type: integer, const: 1}
        accepts: {type: array, minItems: 1, items: {$ref: "#/components/schemas/TermsV1"}}
    TermsV1:
      type: object
      required: [scheme, network, maxAmountRequired, resource, description, mimeType, payTo, maxTimeoutSeconds, asset, extra]
      properties:
        scheme: {type: string}
        network: {type: string}
        maxAmountRequired: {type: string}
        resource: {type: string}
        description: {type: string}
        mimeType: {type: string}
        payTo: {$ref: "#/components/schemas/Address"}
        maxTimeoutSeconds: {type: integer}
        asset: {$ref: "#/components/schemas/Address"}
        extra: {$ref: "#/components/schemas/Extra"}
        outputSchema: {type: object, description: "The arguments' schema, an example of the output, and the errors"}
    Terms:
      type: object
      required: [scheme, network, amount, asset, payTo, maxTimeoutSeconds, extra]
      properties:
        scheme: {type: string}
        network: {type: string}
        amount: {type: string}
        asset: {$ref: "#/components/schemas/Address"}
        payTo: {$ref: "#/components/schemas/Address"}
        maxTimeoutSeconds: {type: integer}
        extra: {$ref: "#/components/schemas/Extra"}
    Extra:
      type: object
      required: [name, version]
      properties:
        name: {type: string}
        version: {type: string}
        memo: {type: string}
        paymentFlow: {type: string, enum: [upfront, authorization], description: Whether the payment settles before or after the run}
    NamedCall:
      type: object
      required: [tool_name]
      additionalProperties: false
      properties:
        tool_name: {type: string}
        arguments: {type: [object, "null"]}
    NamedResult:
      type: object
      required: [tool_name, result]
      properties:
        tool_name: {type: string}
        result: {description: Output that is not JSON comes as a string}
        content_type: {type: string}
        encoding: {type: string, const: base64}
    Payment:
      type: object
      required: [payment_id, status, kind, tool, payer, amount, transaction, refund_transaction]
      properties:
        payment_id: {type: string}
        status: {$ref: "#/components/schemas/State"}
        kind: {type: string}
        tool: {type: string}
        payer: {type: string}
        amount: {$ref: "#/components/schemas/Amount"}
        transaction: {anyOf: [{$ref: "#/components/schemas/Transaction"}, {type: "null"}]}
        refund_transaction: {anyOf: [{$ref: "#/components/schemas/Transaction"}, {type: "null"}]}
        cause: {type: string}
        refund_blocked_by: {type: string}
    Registration:
      type: object
      required: [agent_name]
      properties:
        agent_name: {type: string, minLength: 1, maxLength: 200}
    Agent:
      type: object
      required: [agent_id, agent_name, created_at]
      properties:
        agent_id: {type: string}
        agent_name: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
    Secret:
      type: object
      required: [api_key]
      properties:
        api_key: {type: string, description: Shown only this once}
    KeyRequest:
      type: object
      additionalProperties: false
      properties:
        name: {type: string}
        max_spend: {type: [string, number], description: USDC}
        daily_limit: {type: [string, number], description: USDC}
        allowed_tools: {type: array, items: {type: string}}
        expires_at: {$ref: "#/components/schemas/Time"}
    Key:
      type: object
      required: [key_id, agent_id, name, created_at, revoked_at, expires_at, max_spend, daily_limit, allowed_tools, spent, spent_today]
      properties:
        key_id: {type: string}
        agent_id: {type: string}
        name: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        revoked_at: {anyOf: [{$ref: "#/components/schemas/Time"}, {type: "null"}]}
        expires_at: {anyOf: [{$ref: "#/components/schemas/Time"}, {type: "null"}]}
        max_spend: {anyOf: [{$ref: "#/components/schemas/Amount"}, {type: "null"}]}
        daily_limit: {anyOf: [{$ref: "#/components/schemas/Amount"}, {type: "null"}]}
        allowed_tools: {type: [array, "null"], items: {type: string}}
        spent: {anyOf: [{$ref: "#/components/schemas/Amount"}, {type: "null"}]}
        spent_today: {anyOf: [{$ref: "#/components/schemas/Amount"}, {type: "null"}]}
    Keys:
      type: object
      required: [keys]
      properties:
        keys: {type: array, items: {$ref: "#/components/schemas/Key"}}
    DepositRequest:
      type: object
      required: [amount]
      additionalProperties: false
      properties:
        amount: {type: [string, number], description: At least 0.01 USDC}
    Deposit:
      type: object
      required: [payment_id, status, amount]
      properties:
        payment_id: {type: string}
        status: {$ref: "#/components/schemas/State"}
        amount: {$ref: "#/components/schemas/Amount"}
        agent_id: {type: string}
        balance: {$ref: "#/components/schemas/Amount"}
        is_low: {type: boolean}
        updated_at: {$ref: "#/components/schemas/Time"}
    WithdrawalRequest:
      type: object
      required: [amount]
      additionalProperties: false
      properties:
        amount: {type: [string, number], description: USDC}
        wallet: {$ref: "#/components/schemas/Address"}
        agent_id: {type: string}
    Withdrawal:
      type: object
      required: [payment_id, agent_id, amount, transfers]
      properties:
        payment_id: {type: string}
        agent_id: {type: string}
        amount: {$ref: "#/components/schemas/Amount"}
        transfers: {type: array, items: {$ref: "#/components/schemas/Transfer"}}
    Transfer:
      type: object
      required: [payment_id, wallet, amount]
      properties:
        payment_id: {type: string}
        wallet: {$ref: "#/components/schemas/Address"}
        amount: {$ref: "#/components/schemas/Amount"}
    Balance:
      type: object
      required: [agent_id, balance, is_low, updated_at]
      properties:
        agent_id: {type: string}
        balance: {$ref: "#/components/schemas/Amount"}
        is_low: {type: boolean}
        updated_at: {$ref: "#/components/schemas/Time"}
    Usage:
      type: object
      required: [usage]
      properties:
        usage: {type: array, items: {$ref: "#/components/schemas/ToolUsage"}}
    ToolUsage:
      type: object
      required: [operation, count, total_cost]
      properties:
        operation: {type: string}
        count: {type: integer}
        total_cost: {$ref: "#/components/schemas/Amount"}
    Pricing:
      type: object
      required: [prices, currency]
      properties:
        prices: {type: object, additionalProperties: {$ref: "#/components/schemas/Amount"}}
        currency: {type: string, const: USDC}
    Trail:
      type: object
      required: [agent_id, from_date, to_date, total_calls, total_spend, entries, entry_count, next_cursor]
      properties:
        agent_id: {type: string}
        from_date: {anyOf: [{$ref: "#/components/schemas/Time"}, {type: "null"}]}
        to_date: {anyOf: [{$ref: "#/components/schemas/Time"}, {type: "null"}]}
        total_calls: {type: integer}
        total_spend: {$ref: "#/components/schemas/Amount"}
        entries: {type: array, items: {$ref: "#/components/schemas/Entry"}}
        entry_count: {type: integer}
        next_cursor: {type: [string, "null"]}
    Entry:
      type: object
      required: [timestamp, action, operation, amount, balance_after, payment_id]
      properties:
        timestamp: {$ref: "#/components/schemas/Time"}
        action: {type: string, enum: [deposit, consumption, credit, withdrawal]}
        operation: {type: [string, "null"]}
        amount: {$ref: "#/components/schemas/Amount"}
        balance_after: {$ref: "#/components/schemas/Amount"}
        payment_id: {type: string}
        transaction: {$ref: "#/components/schemas/Transaction"}
    Compliance:
      type: object
      required: [agent_id, is_clean, total_calls, total_spend, flags, flag_count]
      properties:
        agent_id: {type: string}
        is_clean: {type: boolean}
        total_calls: {type: integer}
        total_spend: {$ref: "#/components/schemas/Amount"}
        flags: {type: array, items: {$ref: "#/components/schemas/Flag"}}
        flag_count: {type: integer}
    Flag:
      type: object
      required: [severity, description, timestamp]
      properties:
        severity: {type: string, enum: [info, warning, critical]}
        description: {type: string}
        timestamp: {$ref: "#/components/schemas/Time"}
    Seller:
      type: object
      required: [address, balance, payable, total_earned, earnings, payouts]
      properties:
        address: {$ref: "#/components/schemas/Address"}
        balance: {$ref: "#/components/schemas/Amount"}
        payable: {$ref: "#/components/schemas/Amount"}
        total_earned: {$ref: "#/components/schemas/Amount"}
        earnings: {type: array, items: {$ref: "#/components/schemas/Earning"}}
        payouts: {type: array, items: {$ref: "#/components/schemas/Payout"}}
    Earning:
      type: object
      required: [tool, calls, earned]
      properties:
        tool: {type: string}
        calls: {type: integer}
        earned: {$ref: "#/components/schemas/Amount"}
    Payout:
      type: object
      required: [payment_id, created_at, amount, status]
      properties:
        payment_id: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        amount: {$ref: "#/components/schemas/Amount"}
        status: {$ref: "#/components/schemas/State"}
        transaction: {$ref: "#/components/schemas/Transaction"}
        cause: {type: string}
    Tools:
      type: object
      required: [tool_count, tools]
      properties:
        tool_count: {type: integer}
        tools: {type: array, items: {$ref: "#/components/schemas/Tool"}}
    Tool:
      type: object
      required: [name, description, cost_usdc, input_schema]
      properties:
        name: {type: string}
        description: {type: string}
        cost_usdc: {type: string, description: An amount or the word free}
        input_schema: {type: object}
    Manifest:
      type: object
      required: [version, resources]
      properties:
        version: {type: integer}
        resources: {type: array, items: {type: string}}
    Resources:
      type: object
      required: [x402Version, items, pagination]
      properties:
        x402Version: {type: integer}
        items: {type: array, items: {$ref: "#/components/schemas/Resource"}}
        pagination: {$ref: "#/components/schemas/Pagination"}
    Resource:
      type: object
      required: [resource, type, x402Version, accepts, lastUpdated, description, mimeType, extensions, metadata]
      properties:
        resource: {type: string}
        type: {type: string}
        x402Version: {type: integer}
        accepts: {type: array, items: {$ref: "#/components/schemas/Terms"}}
        lastUpdated: {$ref: "#/components/schemas/Time"}
        description: {type: string}
        mimeType: {type: string}
        extensions: {type: object}
        metadata: {type: object}
    Pagination:
      type: object
      required: [limit, offset, total]
      properties:
        limit: {type: integer}
        offset: {type: integer}
        total: {type: integer}
    Health:
      type: object
      required: [status]
      properties:
        status: {type: string}
