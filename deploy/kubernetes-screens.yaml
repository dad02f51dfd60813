# Screens as a service: a relay in front, which makes a pod for each screen. docs/kubernetes.md has the steps.
apiVersion: v1
kind: Namespace
metadata:
  name: screenrelay
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
# Whoever may make pods in a namespace can mount anything in it, so this one holds nothing but screens.
apiVersion: v1
kind: Namespace
metadata:
  name: screenrelay-screens
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: screenrelay, namespace: screenrelay}
---
# What a screen's pod runs as. It has no rights, and the pod gets no token of it.
apiVersion: v1
kind: ServiceAccount
metadata: {name: screen, namespace: screenrelay-screens}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: screenrelay, namespace: screenrelay-screens}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create, list, delete]}
  - {apiGroups: [""], resources: [secrets], verbs: [create, delete]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [create, get, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: screenrelay, namespace: screenrelay-screens}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: screenrelay}
subjects:
  - {kind: ServiceAccount, name: screenrelay, namespace: screenrelay}
---
# Only the relay reaches a screen. A screen reaches the cluster's DNS and the internet, and no private address.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: screens, namespace: screenrelay-screens}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: screenrelay}
          podSelector:
            matchLabels: {app: screenrelay}
      ports: [{port: 6090}]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [
              10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16,
              100.64.0.0/10, 192.0.0.0/24, 198.18.0.0/15, 240.0.0.0/4, # reserved, and used within clouds
              169.254.0.0/16, 168.63.129.16/32, # metadata services; the second is Azure's WireServer
            ]
        - ipBlock: {cidr: "2000::/3"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: screenrelay, namespace: screenrelay}
data:
  config.yaml: |
    webrtc: false # until a UDP port leads here
    templates:
      default:
        backend: kubernetes
        pod: pod.yaml
        # The pod's seccomp profile forbids the user namespaces that Chromium's own sandbox needs.
        browser_flags: [--no-sandbox, --test-type]
  pod.yaml: |
    apiVersion: v1
    kind: Pod
    metadata:
      namespace: screenrelay-screens
      annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
    spec:
      serviceAccountName: screen
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: desktop
          image: screenrelay-desktop
          imagePullPolicy: IfNotPresent
          resources:
            requests: {cpu: 250m, memory: 1Gi, ephemeral-storage: 1Gi}
            limits: {memory: 4Gi, ephemeral-storage: 10Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: home, mountPath: /home/bot}
      volumes:
        # The image's own volume would end with the container, and count against no limit.
        - {name: home, emptyDir: {}}
    ---
    # Each saved profile gets a claim like this.
    apiVersion: v1
    kind: PersistentVolumeClaim
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests: {storage: 2Gi}
---
# The key, the leases, the journals and the recordings, which no screen's pod can reach.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: screenrelay, namespace: screenrelay}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: screenrelay, namespace: screenrelay}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: screenrelay}
  template:
    metadata:
      labels: {app: screenrelay}
    spec:
      serviceAccountName: screenrelay
      enableServiceLinks: false # they would be named SCREENRELAY_*
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: relay
          image: screenrelay
          imagePullPolicy: IfNotPresent
          args: [serve]
          env:
            - {name: SCREENRELAY_CONFIG, value: /etc/screenrelay/config.yaml}
          ports:
            - {name: http, containerPort: 6080}
          readinessProbe: &healthz
            httpGet: {path: /healthz, port: http}
          livenessProbe: *healthz
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: state, mountPath: /state}
            - {name: settings, mountPath: /etc/screenrelay, readOnly: true}
      volumes:
        - {name: state, persistentVolumeClaim: {claimName: screenrelay}}
        - {name: settings, configMap: {name: screenrelay}}
---
apiVersion: v1
kind: Service
metadata: {name: screenrelay, namespace: screenrelay}
spec:
  selector: {app: screenrelay}
  ports:
    - {name: http, port: 6080, targetPort: http}
