package tenon

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
	"time"
)

// An Agent is the way to one agent, and its versions.
type Agent struct {
	Name      string
	workspace *Workspace
	at        route
}

// A Definition is one version of an agent. What is left out has the host's default.
type Definition struct {
	Model        string `json:"model"`
	Description  string `json:"description,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	// Tools are glob patterns.
	Tools     []string          `json:"tools,omitzero"`
	FirstTool string            `json:"first_tool,omitempty"`
	Workflow  string            `json:"workflow,omitempty"`
	Config    map[string]string `json:"config,omitempty"`
	MaxSteps  int               `json:"max_steps,omitempty"`
	MaxCost   *float64          `json:"max_cost,omitempty"`
	AsTool    *bool             `json:"as_tool,omitempty"`
	Titles    *bool             `json:"titles,omitempty"`
	Voice     *Voice            `json:"voice,omitempty"`
}

// A Voice lets an agent hear and speak.
type Voice struct {
	Transcriber string `json:"transcriber"`
	Speaker     string `json:"speaker"`
	Name        string `json:"name,omitempty"`
	Language    string `json:"language,omitempty"`
	Recogniser  string `json:"recogniser,omitempty"`
	Fallback    string `json:"fallback,omitempty"`
}

// AgentInfo is an agent, at its active version.
type AgentInfo struct {
	Name           string     `json:"name"`
	Version        int        `json:"version"`
	Latest         int        `json:"latest"`
	Definition     Definition `json:"definition"`
	CreatedBy      string     `json:"created_by"`
	AvailableTools []string   `json:"available_tools"`
	Warnings       []string   `json:"warnings"`
}

// An AgentVersion is one in an agent's history.
type AgentVersion struct {
	Version    int        `json:"version"`
	Definition Definition `json:"definition"`
	CreatedBy  string     `json:"created_by"`
	CreatedAt  time.Time  `json:"created_at"`
}

// A Comparison is how two versions differ.
type Comparison struct {
	From    int           `json:"from"`
	To      int           `json:"to"`
	Changes []FieldChange `json:"changes"`
}

// A FieldChange is one such difference.
type FieldChange struct {
	Field  string          `json:"field"`
	Before json.RawMessage `json:"before"`
	After  json.RawMessage `json:"after"`
}

// NewThread describes a thread to start. All of it may be left out.
type NewThread struct {
	Title   string `json:"title,omitempty"`
	Project string `json:"project,omitempty"`
	// Model is for the builder.
	Model string `json:"model,omitempty"`
	// Key gives the same thread again, also after a restart of the program. It is random if it is
	// empty.
	Key string `json:"-"`
}

// Start creates a thread.
func (a *Agent) Start(ctx context.Context, thread NewThread) (*Thread, error) {
	body := struct {
		NewThread
		Agent string `json:"agent"`
	}{thread, a.Name}
	request := Request{Method: http.MethodPost, Path: "/threads", JSON: body, Key: cmp.Or(thread.Key, rand.Text())}
	created, err := ask[ThreadInfo](ctx, a.workspace.route, request)
	if err != nil {
		return nil, err
	}
	return a.workspace.Thread(created.ID), nil
}

// Get gives the active version.
func (a *Agent) Get(ctx context.Context) (*AgentInfo, error) {
	return ask[AgentInfo](ctx, a.at, Request{})
}

// Create fails if the name is taken, unlike Save.
func (a *Agent) Create(ctx context.Context, definition Definition) (*AgentInfo, error) {
	body := struct {
		Definition
		Name string `json:"name"`
	}{definition, a.Name}
	return ask[AgentInfo](ctx, a.workspace.route, Request{Method: http.MethodPost, Path: "/agents", JSON: body})
}

// Save adds a version and activates it, or creates the agent.
func (a *Agent) Save(ctx context.Context, definition Definition) (*AgentInfo, error) {
	return ask[AgentInfo](ctx, a.at, Request{Method: http.MethodPut, JSON: definition})
}

// SaveDraft adds a version, and leaves the active one as it is.
func (a *Agent) SaveDraft(ctx context.Context, definition Definition) (*AgentInfo, error) {
	inactive := url.Values{"activate": {"false"}}
	return ask[AgentInfo](ctx, a.at, Request{Method: http.MethodPut, Query: inactive, JSON: definition})
}

// Versions gives the newest first.
func (a *Agent) Versions(ctx context.Context) iter.Seq2[AgentVersion, error] {
	return pages(func(before int) ([]AgentVersion, int, error) {
		var page struct{ Versions []AgentVersion }
		err := a.at.Do(ctx, Request{Path: "/versions", Query: query("before", before)}, &page)
		if len(page.Versions) == 0 {
			return nil, 0, err
		}
		return page.Versions, page.Versions[len(page.Versions)-1].Version, err
	})
}

// Compare takes 0 for the active version as to, and for the one before that as from.
func (a *Agent) Compare(ctx context.Context, from, to int) (*Comparison, error) {
	return ask[Comparison](ctx, a.at, Request{Path: "/compare", Query: query("from", from, "to", to)})
}

// Activate has new runs use that version.
func (a *Agent) Activate(ctx context.Context, version int) (*AgentInfo, error) {
	body := map[string]any{"version": version}
	return ask[AgentInfo](ctx, a.at, Request{Method: http.MethodPost, Path: "/activate", JSON: body})
}

// Rollback activates the version that was active before.
func (a *Agent) Rollback(ctx context.Context) (*AgentInfo, error) {
	return ask[AgentInfo](ctx, a.at, Request{Method: http.MethodPost, Path: "/rollback"})
}

// Delete deletes the agent. Its threads stay.
func (a *Agent) Delete(ctx context.Context) error { return a.at.delete(ctx) }
