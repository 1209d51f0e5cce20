# The admin port is not exposed. Prometheus scrapes each pod, and an operator uses kubectl port-forward.
apiVersion: v1
kind: Service
metadata:
  name: tollgate
spec:
  selector: {app.kubernetes.io/name: tollgate}
  ports:
    - {name: http, port: 80, targetPort: public}
