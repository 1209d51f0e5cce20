# The metrics need no token, so only the namespace of your Prometheus may reach the admin port.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tollgate
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: tollgate}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: public}]
    - ports: [{port: admin}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
