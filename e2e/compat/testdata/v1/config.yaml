# Every key of format version 1, away from its default where a test can tell.
state_dir: state
listen: 127.0.0.1:7443
public_url: https://relay.example/bots
tls_cert: cert.pem
tls_key: key.pem
allowed_hosts: ["*.lan.example"]
allowed_origins: ["https://app.example"]
embed_origins: ["https://portal.example"]
max_viewers: 1
webrtc: true
webrtc_listen: 127.0.0.1:7444
webrtc_public_addresses: ["127.0.0.1:7445"]
webrtc_servers: ["stun:127.0.0.1:7446", "turn:ada:secret@127.0.0.1:7446"]
metrics_listen: 127.0.0.1:7447
pprof: true
log_level: debug
hermes: hermes

geometry: 640x480
auto_start: true
min_free_memory_mb: 1
idle_stop_minutes: 90
placement: auto
backend: local
sandbox: ""
password_file: ""
display: ""
xauthority: ""
record: false
record_limit: 200MB
record_fps: 5
browser_profile: ""

screens:
  desk:
    source: unix:desk.sock
    password_file: password.txt
    display: ":9999"
    xauthority: Xauthority
    browser_profile: profile
    record: true
    record_limit: 50MB
    record_fps: 2
  fresh:
  greedy:
    min_free_memory_mb: 100000000
    idle_stop_minutes: 0
  far:
    backend: command
    sandbox: [no-such-sandbox, -i]
    placement: terminal
    auto_start: false
  near:
    backend: docker
    sandbox: -u bot box
    placement: gateway
    geometry: 800x600
