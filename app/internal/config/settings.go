package config

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// setting is one key of the file, with the flag and the variable named after it.
type setting struct {
	key   string
	usage string // a `word` in backquotes is the flag's placeholder
	value value
}

// A value is where a setting goes, and the form that it has.
type value struct {
	form form
	// set starts relative paths at dir, or at the working directory if that is empty.
	set func(texts []string, dir string) error
	// setNode, if there is one, reads the file's value, which then may be more than texts.
	setNode func(file, *yaml.Node) error
}

// A form is how a setting is given, under the name that pflag has for it.
type form string

const (
	single  form = "string"      // of repeated flags, the last counts
	several form = "stringSlice" // repeated flags add up
	onOff   form = "bool"        // the flag needs no value
)

type parser[T any] func(text, dir string) (T, error)

func (c *Config) settings() []setting {
	return append([]setting{
		{"state_dir", "`DIR` of the key, leases and sockets (default $XDG_STATE_HOME/screenrelay)", one(&c.StateDir, absolute)},
		{"listen", "`ADDR` to serve HTTP on (default 127.0.0.1:6080)", one(&c.Listen, address)},
		{"public_url", "the `URL` at which people reach the relay, such as a proxy's", one(&c.PublicURL, optional(publicURL))},
		{"tls_cert", "serve HTTPS with the certificate chain in this PEM `FILE`", one(&c.TLSCert, optional(absolute))},
		{"tls_key", "PEM `FILE` with that certificate's private key", one(&c.TLSKey, optional(absolute))},
		{"vnc_listen", "also serve every screen to VNC clients on `ADDR`, with passwords from token --vnc", one(&c.VNCListen, optional(address))},
		{"vnc_unencrypted", "let VNC clients on other machines connect without TLS", toggle(&c.VNCUnencrypted)},
		{"metrics_listen", "also serve /metrics, without a token, on `ADDR`", one(&c.MetricsListen, optional(address))},
		{"pprof", "serve Go's profiles at /debug/pprof/, beside /metrics", toggle(&c.Pprof)},
		{"allowed_hosts", "host `NAMES` that the relay answers to; * is a wildcard", list(&c.AllowedHosts, host)},
		{"allowed_origins", "`ORIGINS` of other sites whose pages may connect; * is a wildcard", list(&c.AllowedOrigins, origin)},
		{"embed_origins", "`ORIGINS` of other sites that may show the viewer in a frame", list(&c.EmbedOrigins, origin)},
		{"max_viewers", "refuse viewers beyond `N`, over all screens (default 2000)", one(&c.MaxViewers, positive)},
		{"max_screens", "refuse to create screens beyond `N` (default 100)", one(&c.MaxScreens, positive)},
		{"webrtc", "offer viewers WebRTC; --webrtc=false keeps them on their WebSocket (default true)", toggle(&c.WebRTC)},
		{"webrtc_listen", "`ADDR` to serve WebRTC on, over UDP and TCP (default: UDP at --listen, TCP on a free port)", one(&c.WebRTCListen, optional(address))},
		{"webrtc_public_addresses", "the `IPS`, each with a port if that differs, at which viewers reach --webrtc-listen", list(&c.WebRTCPublicAddresses, publicAddress)},
		{"webrtc_servers", "STUN and TURN `SERVERS`: stun:HOST:PORT, turn:USER:PASSWORD@HOST:PORT", list(&c.WebRTCServers, iceServer)},
		{"notify", "tell the webhook at `URL` when a bot needs a person; repeat for more", webhooks(&c.Notify)},
		{"help_link_ttl", "the `DURATION` after which a help link that nobody has taken over with ends (default 1h)", one(&c.HelpLinkTTL, ttl)},
		{"remind_after", "tell webhooks when a takeover's holder has been gone for this `DURATION`; 0 for never (default 5m)", one(&c.RemindAfter, ttlOrNever)},
		{"hermes", "serve the screen of each Hermes profile under `HOME`", one(&c.Hermes, optional(absolute))},
		{"log_level", "`LEVEL` of the log: debug, info, warn or error (default info)", one(&c.LogLevel, level)},
	}, c.Shared.settings()...)
}

// settings lists what can be set both for all screens and for one.
func (s *Screen) settings() []setting {
	return append(s.Desktop.settings(), []setting{
		{"password_file", "`FILE` with the source's VNC password, as text or from vncpasswd", one(&s.PasswordFile, optional(absolute))},
		{"username", "the `USER` to log in as, for a source that asks for one", one(&s.Username, verbatim)},
		{"source_certificate", "PEM `FILE` with the source's own certificate, or its authority's; the source must then use TLS", one(&s.SourceCertificate, optional(absolute))},
		{"display", "the source's X `DISPLAY`, such as :20, for exact typing", one(&s.Display, optional(display))},
		{"xauthority", "`FILE` with that display's cookie", one(&s.XAuthority, optional(absolute))},
		{"record", "record the screen all the time, but for takeovers", toggle(&s.Recording.On)},
		{"record_limit", "the `SIZE` at which a screen's oldest recordings are deleted (default 1GB)", one(&s.Recording.Limit, diskLimit)},
		{"record_fps", "record at most `N` pictures a second (default 10)", one(&s.Recording.FPS, recordFPS)},
		{"history_age", "the `DURATION` after which a screen's journal forgets an event; 0 for never (default 30d)", one(&s.History.Age, ttlOrNever)},
		{"history_limit", "the `SIZE` at which a screen's journal forgets its oldest events (default 100MB)", one(&s.History.Limit, diskLimit)},
		{"history_text", "keep what the bot types in the journal, passwords too, and not only its length", toggle(&s.History.Text)},
		{"browser_profile", "user data `DIR` of the Chromium on that display", one(&s.BrowserProfile, optional(absolute))},
	}...)
}

// fileSettings lists the keys of one screen in the file.
func (s *Screen) fileSettings() []setting {
	return slices.Concat(s.settings(), s.ownSettings(), []setting{{key: "source", value: one(&s.Source, source)}})
}

func one[T any](field *T, parse parser[T]) value {
	return value{form: single, set: func(texts []string, dir string) (err error) {
		if len(texts) != 1 {
			return errors.New("takes one value")
		}
		*field, err = parse(texts[0], dir)
		return err
	}}
}

func toggle(field *bool) value { return value{form: onOff, set: one(field, boolean).set} }

func list[T any](field *[]T, parse parser[T]) value {
	return value{form: several, set: func(texts []string, dir string) error {
		*field = nil
		for text := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(texts, " "), ",", " ")) {
			item, err := parse(text, dir)
			if err != nil {
				return err
			}
			*field = append(*field, item)
		}
		return nil
	}}
}

// paths is a list whose items may hold spaces and commas.
func paths(field *[]string) value {
	return value{form: several, set: func(texts []string, dir string) error {
		*field = nil
		for _, text := range texts {
			path, err := absolute(text, dir)
			if err != nil {
				return err
			}
			*field = append(*field, path)
		}
		return nil
	}}
}

// optional lets an empty value switch a setting off.
func optional(parse parser[string]) parser[string] {
	return func(text, dir string) (string, error) {
		if text == "" {
			return "", nil
		}
		return parse(text, dir)
	}
}
