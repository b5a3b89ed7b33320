package tenon

import (
	"context"
	"net/http"
	"time"
)

// A Project is a folder of files, with its threads.
type Project struct {
	// ID is its name, if the handle was made from that. The host takes either.
	ID    string
	Files *Files
	at    route
}

// ProjectInfo is a project's state.
type ProjectInfo struct {
	ID         string    `json:"id"`
	Name       string    `json:"name"`
	Owner      string    `json:"owner"`
	SharedWith []string  `json:"shared_with"`
	CreatedAt  time.Time `json:"created_at"`
}

// Get gives the project's state.
func (p *Project) Get(ctx context.Context) (*ProjectInfo, error) {
	return ask[ProjectInfo](ctx, p.at, Request{})
}

// Rename sets the name.
func (p *Project) Rename(ctx context.Context, name string) (*ProjectInfo, error) {
	return ask[ProjectInfo](ctx, p.at, Request{Method: http.MethodPatch, JSON: map[string]any{"name": name}})
}

// Share shares it with these people and no others. "*" is all who have a role in the workspace.
func (p *Project) Share(ctx context.Context, people ...string) (*ProjectInfo, error) {
	// Never nil, which would change nothing.
	change := map[string]any{"shared_with": append([]string{}, people...)}
	return ask[ProjectInfo](ctx, p.at, Request{Method: http.MethodPatch, JSON: change})
}

// Delete deletes the project, with its files and threads.
func (p *Project) Delete(ctx context.Context) error { return p.at.delete(ctx) }
