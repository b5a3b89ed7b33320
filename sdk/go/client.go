// Package tenon is the client for Tenon, a plugin host for AI agents. With it an application
// chats with agents, calls tools and services, and keeps files.
//
// A handle, such as a [Workspace] or a [Thread], sends nothing until it is used. A name that
// cannot be part of a path gives [ErrInvalidName] then. Goroutines may share a client and its
// handles.
//
// Package tenon/peer runs the same client over one connection, on which it also serves tools and
// carries sound.
package tenon

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Config sets a [Client] up. Only URL is required.
type Config struct {
	// URL is the host's, such as http://127.0.0.1:7878. It may end in a path.
	URL string
	// Token goes with each request.
	Token string
	// TokenFunc stands in for Token. It is called at the first request, and again after a 401.
	TokenFunc func(context.Context) (string, error)
	// Retries is how often a request is repeated, where that is safe. Zero means 3, and a
	// negative number never.
	Retries int
	// Patience is how long a broken stream tries to reconnect. Zero means five minutes.
	Patience time.Duration
	// Silence is how long a request may make no progress. Zero means a minute.
	Silence time.Duration
	// Transport is for other certificates or proxies. Nil means [http.DefaultTransport].
	Transport http.RoundTripper
}

// A Client reaches one host.
type Client struct{ route }

// New checks the configuration, and sends nothing.
func New(config Config) (*Client, error) {
	parsed, err := url.Parse(config.URL)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Host == "" ||
		parsed.User != nil || strings.ContainsAny(config.URL, "?#") {
		// It is not quoted, since it may hold a password.
		return nil, errors.New("tenon: the host's URL is like http://127.0.0.1:7878, with no user or query")
	}
	tokens, err := newTokens(config.Token, config.TokenFunc)
	if err != nil {
		return nil, err
	}
	if config.Transport == nil {
		config.Transport = http.DefaultTransport
	}
	return &Client{route{link: &link{
		url:       strings.TrimRight(config.URL, "/"),
		transport: config.Transport,
		tokens:    tokens,
		retries:   cmp.Or(config.Retries, 3),
		patience:  cmp.Or(config.Patience, 5*time.Minute),
		silence:   cmp.Or(config.Silence, time.Minute),
	}}}, nil
}

// Identity is whose a token is.
type Identity struct {
	Who       string `json:"who"`
	HostAdmin bool   `json:"host_admin"`
	// Roles has "viewer", "member" or "admin" for each workspace.
	Roles map[string]string `json:"roles"`
}

// Me asks whose the token is.
func (c *Client) Me(ctx context.Context) (*Identity, error) {
	return ask[Identity](ctx, c.route, Request{Path: "/v1/me"})
}

// Workspace gives a handle.
func (c *Client) Workspace(name string) *Workspace {
	at := c.child("v1", "workspaces", name)
	return &Workspace{
		route:     at,
		Tools:     &Tools{at.child("tools")},
		Files:     &Files{at: at.child("files")},
		Approvals: &Approvals{at.child("approvals")},
	}
}
