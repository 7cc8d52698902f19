# somd with TLS and tokens from the Secret `somd`. docs/deployment.md says how to make that.
apiVersion: v1
kind: Service
metadata:
  name: somd
spec:
  clusterIP: None
  selector: { app.kubernetes.io/name: somd }
  ports:
    - { name: grpc, port: 50051 }
    - { name: metrics, port: 9464 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: somd
spec:
  serviceName: somd
  # Each replica would be a server of its own, with its own maps.
  replicas: 1
  selector:
    matchLabels: { app.kubernetes.io/name: somd }
  template:
    metadata:
      labels: { app.kubernetes.io/name: somd }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9464" }
    spec:
      automountServiceAccountToken: false
      # They would put variables that begin with SOMD_ among the server's settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: somd
          image: somd:latest # Replace with the name in your registry.
          imagePullPolicy: IfNotPresent
          env:
            # A folder within the volume, whose top is root's and may hold lost+found.
            - { name: SOMD_DATA_DIR, value: /data/somd }
            - { name: SOMD_TLS_CERT, value: /secrets/tls.crt }
            - { name: SOMD_TLS_KEY, value: /secrets/tls.key }
            - { name: SOMD_TOKEN_FILE, value: /secrets/tokens }
            # The kubelet's gRPC probes cannot use TLS. This port answers only health checks.
            - { name: SOMD_HEALTH_LISTEN, value: "0.0.0.0:50052" }
            - { name: SOMD_METRICS_LISTEN, value: "0.0.0.0:9464" }
            # For `kubectl exec somd-0 -- som ...`.
            - { name: SOM_SERVER, value: "localhost:50051" }
            - { name: SOM_TLS_CA, value: /secrets/tls.crt }
            - { name: SOM_TOKEN_FILE, value: /secrets/tokens }
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: health, containerPort: 50052 }
            - { name: metrics, containerPort: 9464 }
          startupProbe:
            grpc: { port: 50052 }
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            grpc: { port: 50052 }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            grpc: { port: 50052 }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          # somd takes its thread and memory budgets from the limits.
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { cpu: "4", memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: secrets, mountPath: /secrets, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: secrets
          secret: { secretName: somd, defaultMode: 0440 }
        - name: tmp
          emptyDir: { sizeLimit: 64Mi }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 20Gi }
