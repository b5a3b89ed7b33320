package tenon

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"time"
)

// A Workspace is the way to all that it holds.
type Workspace struct {
	route
	Tools     *Tools
	Files     *Files
	Approvals *Approvals
}

// Agent gives a handle.
func (w *Workspace) Agent(name string) *Agent {
	return &Agent{Name: name, workspace: w, at: w.child("agents", name)}
}

// Thread gives a handle.
func (w *Workspace) Thread(id string) *Thread {
	return &Thread{ID: id, at: w.child("threads", id)}
}

// Project gives a handle.
func (w *Workspace) Project(nameOrID string) *Project {
	at, files := w.child("projects", nameOrID), w.child("files")
	// Or else an empty name would stand for the workspace's own files.
	files.err = cmp.Or(files.err, at.err)
	return &Project{ID: nameOrID, Files: &Files{files, nameOrID}, at: at}
}

// Service gives a handle, by the name that the service is enabled as.
func (w *Workspace) Service(name string) *Service {
	at := w.child("services", name)
	return &Service{Name: name, DeadLetters: &DeadLetters{at.child("dead-letters")}, at: at}
}

// Agents lists them.
func (w *Workspace) Agents(ctx context.Context) ([]AgentInfo, error) {
	var listing struct{ Agents []AgentInfo }
	err := w.Do(ctx, Request{Path: "/agents"}, &listing)
	return listing.Agents, err
}

// Projects lists yours, and those that are shared with you.
func (w *Workspace) Projects(ctx context.Context) ([]ProjectInfo, error) {
	var listing struct{ Projects []ProjectInfo }
	err := w.Do(ctx, Request{Path: "/projects"}, &listing)
	return listing.Projects, err
}

// Services lists them, with their methods.
func (w *Workspace) Services(ctx context.Context) ([]ServiceInfo, error) {
	var listing struct{ Services []ServiceInfo }
	err := w.Do(ctx, Request{Path: "/services"}, &listing)
	return listing.Services, err
}

// CreateProject creates one that only you see.
func (w *Workspace) CreateProject(ctx context.Context, name string) (*Project, error) {
	request := Request{Method: http.MethodPost, Path: "/projects", JSON: map[string]any{"name": name}}
	created, err := ask[ProjectInfo](ctx, w.route, request)
	if err != nil {
		return nil, err
	}
	return w.Project(created.ID), nil
}

// A ThreadFilter chooses among threads. Its zero value takes those that you have created.
type ThreadFilter struct {
	// Project takes all of that project's instead.
	Project  string
	PageSize int
}

// Threads gives the newest first.
func (w *Workspace) Threads(ctx context.Context, filter ThreadFilter) iter.Seq2[ThreadInfo, error] {
	return pages(func(before string) ([]ThreadInfo, string, error) {
		var page struct {
			Threads []ThreadInfo
			Next    string
		}
		wanted := query("project", filter.Project, "before", before, "limit", filter.PageSize)
		err := w.Do(ctx, Request{Path: "/threads", Query: wanted}, &page)
		return page.Threads, page.Next, err
	})
}

// An ExpiringToken is an end user's.
type ExpiringToken struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

// EndUserToken mints a token for one of an application's own users, and takes an admin. The tools
// are glob patterns, with "agent:NAME" for each agent. A lifetime of 0 leaves that to the host.
func (w *Workspace) EndUserToken(ctx context.Context, subject string, tools []string, lifetime time.Duration) (*ExpiringToken, error) {
	body := map[string]any{"subject": subject, "tools": append([]string{}, tools...)}
	if lifetime != 0 {
		body["expires_in"] = int64(lifetime / time.Second)
	}
	return ask[ExpiringToken](ctx, w.route, Request{Method: http.MethodPost, Path: "/end-user-tokens", JSON: body})
}
