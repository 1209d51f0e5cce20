network: base-sepolia
listen: 0.0.0.0:8402
admin_listen: 0.0.0.0:8403
# The URL that callers use, and the range of your ingress's pods.
# public_url: https://tools.example.com
# trusted_proxies: [10.0.0.0/24]
tools:
  - builtin: calculate_position_size
