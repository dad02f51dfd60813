# One desktop with the relay as its sidecar, and edges for those who only watch.
# docs/deployment.md has the steps: the images, and the Secret that the edges wait for.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: screenrelay-home
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
# The key and the lease, which the desktop cannot reach. Without it, a new pod would hand control back to the bot.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: screenrelay-state
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: screenrelay-origin
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: screenrelay-origin}
  template:
    metadata:
      labels: {app: screenrelay-origin}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would be named SCREENRELAY_*
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000 # both, since the desktop's socket and cookie are private to their owner
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: relay
          image: screenrelay
          imagePullPolicy: IfNotPresent
          args: [serve]
          env:
            - {name: SCREENRELAY_SCREEN, value: "default=unix:/home/bot/.local/state/screenrelay/screens/default/rfb.sock"}
            # Named here, or the bot could name another by editing the file `env` beside the socket.
            - {name: SCREENRELAY_DISPLAY, value: ":20"}
            - {name: SCREENRELAY_XAUTHORITY, value: /home/bot/.local/state/screenrelay/screens/default/Xauthority}
            - {name: SCREENRELAY_WEBRTC, value: "false"} # until a UDP port leads here
          ports:
            - {name: http, containerPort: 6080}
          readinessProbe: &healthz
            httpGet: {path: /healthz, port: http}
          livenessProbe: *healthz
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: state, mountPath: /state}
            - {name: home, mountPath: /home/bot, readOnly: true}
            - {name: x11, mountPath: /tmp/.X11-unix, readOnly: true}
        - name: desktop
          image: screenrelay-desktop
          imagePullPolicy: IfNotPresent
          command: [tini, --, sh, -c]
          args:
            - |
              trap 'screenrelay screen stop; exit 0' TERM
              screenrelay screen start || exit
              while screenrelay screen status >/dev/null; do sleep 5 & wait; done
              screenrelay screen status
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 4Gi}
          securityContext: # no seccomp profile: Chromium's own sandbox makes user namespaces
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /home/bot}
            - {name: x11, mountPath: /tmp/.X11-unix}
      volumes:
        - {name: home, persistentVolumeClaim: {claimName: screenrelay-home}}
        - {name: state, persistentVolumeClaim: {claimName: screenrelay-state}}
        - {name: x11, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: screenrelay-origin
spec:
  selector: {app: screenrelay-origin}
  ports:
    - {name: http, port: 6080, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: screenrelay-edge
spec:
  replicas: 2
  selector:
    matchLabels: {app: screenrelay-edge}
  template:
    metadata:
      labels: {app: screenrelay-edge}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
      containers:
        - name: relay
          image: screenrelay
          imagePullPolicy: IfNotPresent
          args: [serve]
          env:
            - name: ORIGIN_TOKEN
              valueFrom:
                secretKeyRef: {name: screenrelay-edge, key: origin-token}
            - {name: SCREENRELAY_SCREEN, value: "default=ws://screenrelay-origin:6080/api/v1/screens/default/rfb?token=$(ORIGIN_TOKEN)"}
            - {name: SCREENRELAY_WEBRTC, value: "false"}
          ports:
            - {name: http, containerPort: 6080}
          readinessProbe: &edge-healthz
            httpGet: {path: /healthz, port: http}
          livenessProbe: *edge-healthz
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: state, mountPath: /state}
            # One key for all edges, so that each takes the others' tokens.
            - {name: key, mountPath: /state/key, subPath: key, readOnly: true}
      volumes:
        - {name: state, emptyDir: {}}
        - {name: key, secret: {secretName: screenrelay-edge, defaultMode: 0440}}
---
apiVersion: v1
kind: Service
metadata:
  name: screenrelay-edge
spec:
  selector: {app: screenrelay-edge}
  # A ticket works only at the edge that gave it.
  sessionAffinity: ClientIP
  ports:
    - {name: http, port: 6080, targetPort: http}
