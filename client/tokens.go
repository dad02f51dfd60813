package client

// NewToken asks for a token.
type NewToken struct {
	Role   string `json:"role"`
	Screen string `json:"screen,omitempty"`
	Name   string `json:"name,omitempty"`
	TTL    string `json:"ttl,omitempty"` // such as 15m
}

// An IssuedToken is a new token, which the relay never shows again.
type IssuedToken struct {
	ID        string `json:"id"`
	Token     string `json:"token"`
	URL       string `json:"url"`
	ExpiresAt Time   `json:"expires_at"`
}
