apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tollgate
spec:
  maxUnavailable: 1
  # A replica that cannot start, as while the chain is unreachable, must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: tollgate}
