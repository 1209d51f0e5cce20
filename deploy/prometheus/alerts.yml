# Scrape every replica of a deployment under one job whose name starts with tollgate.
# Replicas report the same shared state, so most rules take one value for the job.
groups:
  - name: tollgate
    rules:
      - alert: TollgateRefundOverdue
        expr: max by (job) (tollgate_queue_oldest_seconds{queue="refund"}) > 900
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A refund has waited {{ $value | humanizeDuration }}.
          description: Run tollgate refunds for its cause.

      - alert: TollgateTransferOverdue
        expr: max by (job, queue) (tollgate_queue_oldest_seconds{queue=~"withdrawal|payout|sweep"}) > 3600
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A {{ $labels.queue }} has waited {{ $value | humanizeDuration }}.
          description: Run tollgate refunds for its cause.

      # An unbatched payment uses about 86,000 gas.
      - alert: TollgateGasLow
        expr: |
          min by (job, relayer) (tollgate_relayer_balance_wei)
            / on (job) group_left max by (job) (tollgate_gas_price_wei) / 86000 < 10000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The relayer {{ $labels.relayer }} has gas for {{ $value | printf "%.0f" }} payments.
          description: Fund it with the native currency. tollgate doctor prints the amount.

      - alert: TollgateGasNearlyOut
        expr: |
          sum by (job) (min by (job, relayer) (tollgate_relayer_balance_wei))
            / max by (job) (tollgate_gas_price_wei) / 86000 < 500
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: All relayers together have gas for {{ $value | printf "%.0f" }} payments.
          description: Fund them with the native currency now. Without it, payments and refunds stop.

      # Liabilities include payments in transit, so a treasury with a small surplus can be briefly below them.
      - alert: TollgateTreasuryShort
        expr: min by (job) (tollgate_treasury_owed_micro_usdc - tollgate_treasury_held_micro_usdc) / 1e6 > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The treasury holds {{ $value }} USDC less than it owes.
          description: Send USDC to the treasury. Refunds, withdrawals and payouts wait for it.

      - alert: TollgateSettlementStuck
        expr: max by (job) (tollgate_queue_oldest_seconds{queue="unsettled"}) > 120
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A payment has been unsettled for {{ $value | humanizeDuration }}.
          description: Run tollgate doctor, and check the node and max_fee_gwei.

      - alert: TollgateSettlementSlow
        expr: histogram_quantile(0.95, sum by (job, le) (rate(tollgate_settlement_duration_seconds_bucket[10m]))) > 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The 95th percentile of settlement time is {{ $value | humanizeDuration }}.
          description: Check the node's latency and the relay's queue. More relayer keys allow more transactions at once.

      - alert: TollgateChainStalled
        expr: tollgate_chain_head_age_seconds > 60
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: No new block for {{ $value | humanizeDuration }}.
          description: Run tollgate doctor to see which node is behind.

      - alert: TollgateBooksDiffer
        expr: max by (job) (tollgate_reconciliation_differences) > 0
        labels: {severity: critical}
        annotations:
          summary: Reconciliation found {{ $value }} differences between the ledger and the chain.
          description: Run tollgate reconcile to list them.

      # Raise the 3600 seconds if reconcile_interval is above 20 minutes.
      - alert: TollgateReconciliationStale
        expr: time() - max by (job) (tollgate_reconciliation_timestamp_seconds) > 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No reconciliation has finished within an hour.
          description: Run tollgate reconcile to see the error.

      - alert: TollgateNotReady
        expr: max by (job) (tollgate_ready) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica can accept a payment.
          description: The body of /readyz names the cause.

      # Each replica reads its own files.
      - alert: TollgateToolFileInvalid
        expr: tollgate_invalid_tool_files > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A replica has errors in {{ $value }} tool files, whose tools are missing or out of date.
          description: The console's Tools page and the log give the file, line and cause. Correct it and send SIGHUP.

      # The rules above cannot fire while their gauges are absent.
      - alert: TollgateMetricsBlind
        expr: max by (job, source) (tollgate_source_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica can read the source {{ $labels.source }}, so its alerts cannot fire.
          description: The gateway's log has the error.

      - alert: TollgateDown
        expr: max by (job) (up{job=~"tollgate.*"}) == 0 or absent(tollgate_source_up)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica responds to a scrape.
          description: Check the processes and admin_listen.
