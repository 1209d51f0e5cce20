network: base-sepolia
listen: 0.0.0.0:8402
admin_listen: 0.0.0.0:8403
# The URL that callers use, and your proxy's address as the container sees it.
# public_url: https://tools.example.com
# trusted_proxies: [172.18.0.1]
tools:
  - builtin: calculate_position_size
