# Every setting, most of them away from their defaults.
listen: 127.0.0.1:9402
admin_listen: 127.0.0.1:8403     # never the public port
public_url: https://tools.example.com/
network: base
pay_to: 0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed
require_memo: true
challenge_ttl: 90s
settle_timeout: 45s
resume_window: 3m
result_ttl: 2h
reconcile_interval: 1m
confirmations: 7
max_fee_gwei: 0.25
wallet_factories: ["0xfb6916095ca1df60bb79ce92ce3ea74c37c5d359"]
trusted_proxies: [10.1.2.3/8, 192.0.2.1, "::1"]
rate_limits: {per_ip: 0, per_wallet: 12, registrations: 3}
max_body_bytes: 4096
max_calls: 500
max_buffered_bytes: 134217728
native_coin_price: 2500.50
max_gas_cost_ratio: 0.5
max_unrecovered_gas: 20000000
payout_threshold: "2.50"
min_withdrawal: "0.50"
low_balance: 0.02
compliance: {calls_per_hour: 5000, spike_factor: 4, spike_minimum: "7.50", refund_percent: 35, refund_min_calls: 50}
tools_dir: tools.d
tools:
  - builtin: calculate_position_size
    name: size
    price: 2.01
    description: Size a café's trade
  - name: summarize
    description: >
      Summarize
      a text
    price: "0.01"
    upstream: http://127.0.0.1:9000/summarize
    headers: {Authorization: "Bearer ${SUMMARIZE_TOKEN}"}
    timeout: 5s
    seller: {address: "0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359", share: "0.85"}
    input_schema: {type: object, required: [text], properties: {text: {type: string}}}
    example_input: {text: "1"}
    example_output: {z: 1.10, big: 123456789012345678901234567890, small: 1e-3, yes: True, none: null, at: 0x01}
