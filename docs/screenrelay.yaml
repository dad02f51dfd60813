# Every setting, at its default. Copy this file to ~/.config/screenrelay/config.yaml,
# or name it with --config. Relative paths start at this file's folder.

# Holds the key, the leases and the sockets. Follows $XDG_STATE_HOME when left out.
state_dir: ~/.local/state/screenrelay

# Where HTTP is served. Port 0 picks a free one; 0.0.0.0:6080 lets other machines in.
listen: 127.0.0.1:6080

# Where people reach the relay, such as https://example.com/bots behind a proxy.
# Links use it, and its host and origin are allowed.
public_url: ""

# Serve HTTPS at `listen`: PEM files of the certificate chain and of its key. Renewals need no restart.
tls_cert: ""
tls_key: ""

# Further names that the relay answers to, such as [relay.example.com, "*.lan"].
allowed_hosts: []

# Other sites whose pages may connect, such as one that serves noVNC: ["https://app.example.com"].
allowed_origins: []

# Other sites that may show the viewer in a frame.
embed_origins: []

# Viewers beyond this number, over all screens, are refused, except one who holds control. So are those for whom `ulimit -n` is too low.
max_viewers: 2000

# Screens are not created over HTTP beyond this number.
max_screens: 100

# Let the built-in viewer move its picture to WebRTC, which stays quick when packets are lost.
webrtc: true

# Where WebRTC is served, over UDP and TCP. When empty: UDP at `listen`, and TCP on a free port there.
webrtc_listen: ""

# Where viewers reach that, if not at this machine's own addresses: [203.0.113.7], or with a port.
webrtc_public_addresses: []

# STUN and TURN servers, such as ["stun:example.com", "turn:USER:PASSWORD@example.com:3478"].
# Every viewer is told the password.
webrtc_servers: []

# Webhooks that are told when a bot needs a person (notifications.md). Each is a URL, or has these keys.
notify:
#  - https://ntfy.sh/TOPIC
#  - url: https://example.com/hooks/screenrelay
#    format: standard   # or ntfy, slack or discord, which their own hosts get unasked
#    secret: whsec_...  # signs each request; when left out, the state directory's webhook-secret does
#    events: [help.requested, help.renewed, activity.stuck, control.unattended]

# A help link ends after this long, unless someone has taken over with it. A bot that waits then gets a new one.
help_link_ttl: 1h

# Tell webhooks when the holder of a takeover has been gone for this long. 0 for never.
remind_after: 5m

# Also serve every screen to VNC clients here, such as 127.0.0.1:5900. They log in with a
# password from `screenrelay token --vnc`.
vnc_listen: ""

# Let VNC clients on other machines connect without TLS. Pixels and keys are then readable on the way.
vnc_unencrypted: false

# Also serve /metrics here, without a token.
metrics_listen: ""

# Serve Go's profiles at /debug/pprof/, wherever /metrics is.
pprof: false

# debug, info, warn or error. At debug, each refused request is logged.
log_level: info

# Serve the screen of each Hermes profile under this folder, such as ~/.hermes.
hermes: ""

# The rest applies to every screen that does not set its own.

# A screen without a source has a desktop of its own (screens.md). Its size, from the next start on:
geometry: 1440x900

# Let the agent's first call start the desktop.
auto_start: false

# Start no desktop with less memory free, on the host or in its cgroup. 0 for no check.
min_free_memory_mb: 1536

# Stop a desktop that has gone this long without a viewer or a call. 0 for never.
idle_stop_minutes: 30

# Where the desktop runs. auto: in the backend's sandbox, if it has one. gateway: on this host. terminal: in the sandbox.
placement: auto

# The bot's sandbox: local (none), docker, ssh, singularity or command.
backend: local

# The backend's arguments, as a line or a list: a container, an ssh destination, an instance, or a whole command.
sandbox: ""

# A file with the source's password: one line of text, or what vncpasswd writes.
password_file: ""

# The user to log in as, for a source that asks for one.
username: ""

# A PEM file with the source's own certificate, or its authority's. The source must then use TLS.
source_certificate: ""

# The source's X display and the file with its cookie, for typing characters that
# the US keymap lacks. When empty, they are read from a file `env` beside a unix: socket.
display: ""
xauthority: ""

# Record all the time, but for takeovers, into screens/NAME/recordings/ in the state directory.
# At the limit, which is for each screen, the oldest files are deleted.
record: false
record_limit: 1GB
record_fps: 10

# Each screen's journal forgets events beyond this age (0 for never), and the
# oldest beyond this size. Of what the bot types it keeps only the length, unless
# history_text is true: then every watch token can read it, passwords too.
history_age: 30d
history_limit: 100MB
history_text: false

# The user data directory of the Chromium that the agent drives on that display.
browser_profile: ""

# The screens, by name. The first is the one at /websockify.
screens:
#  shopper:
#    geometry: 1280x800
#  builder:
#    backend: ssh
#    sandbox: -p 2222 bot@example.com
#  desk:
#    source: unix:/run/bot/rfb.sock
#    display: ":20"
#  legacy:
#    source: tcp:10.0.0.7:5900
#    password_file: legacy.txt
#  # Only one screen or template can have these.
#  guest:
#    isolate: true                  # a private view of files and processes (isolation.md); on in templates
#    read_only_paths: [/opt/tools]  # what it sees beside the system
#    browser_flags: [--lang=de]
#    run: [xfce4-terminal]          # a program that starts with the desktop
#  remote:
#    backend: kubernetes
#    pod: pod.yaml                  # the manifest of its Pod (kubernetes.md)

# What screens are created from over HTTP (service.md). Each takes a screen's settings, and `ttl` and `browser`.
templates:
#  default:
#    ttl: 1h
#    browser: true
