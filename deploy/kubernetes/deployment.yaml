apiVersion: apps/v1
kind: Deployment
metadata:
  name: tollgate
spec:
  replicas: 3
  selector:
    matchLabels: {app.kubernetes.io/name: tollgate}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tollgate}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8403"
    spec:
      # The preStop delay, plus the maximum duration of a paid call at the default settle_timeout.
      terminationGracePeriodSeconds: 780
      automountServiceAccountToken: false
      # Service links would add TOLLGATE_ environment variables.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: tollgate}
      containers:
        - name: tollgate
          image: tollgate
          ports:
            - {name: public, containerPort: 8402}
            - {name: admin, containerPort: 8403}
          env:
            - {name: TOLLGATE_DATABASE_URL_FILE, value: /run/secrets/tollgate/database-url}
            - {name: TOLLGATE_REDIS_URL_FILE, value: /run/secrets/tollgate/redis-url}
            - {name: TOLLGATE_RPC_URL_FILE, value: /run/secrets/tollgate/rpc-url}
            - {name: TOLLGATE_RELAYER_KEYS_FILE, value: /run/secrets/tollgate/relayer-keys}
            - {name: TOLLGATE_TREASURY_KEY_FILE, value: /run/secrets/tollgate/treasury-key}
            - {name: TOLLGATE_ADMIN_TOKEN_FILE, value: /run/secrets/tollgate/admin-token}
          volumeMounts:
            - {name: config, mountPath: /etc/tollgate, readOnly: true}
            - {name: secrets, mountPath: /run/secrets/tollgate, readOnly: true}
          # Nothing listens until the migrations are done.
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 5
            failureThreshold: 120
          # The admin port stays open while in-flight calls drain.
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
            failureThreshold: 6
          # Not /readyz. It fails for causes that all replicas share, such as a relayer without gas,
          # under which free calls, prepaid calls and retries still work. Alert on it instead.
          readinessProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Requests arrive until every proxy has removed the pod from its endpoints.
            preStop:
              exec: {command: [sleep, "10"]}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: config
          configMap: {name: tollgate}
        - name: secrets
          # 0440 in octal.
          secret: {secretName: tollgate, defaultMode: 288}
