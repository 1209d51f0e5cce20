tools:
  - builtin: get_pricing
    price: free
