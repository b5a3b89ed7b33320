package tenon

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// Approvals are the calls that wait for a person's consent.
type Approvals struct{ at route }

// An Approval is the request for one call.
type Approval struct {
	ID string `json:"id"`
	// Status is "pending", "approved" or "denied".
	Status    string          `json:"status"`
	Who       string          `json:"who"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Thread    string          `json:"thread"`
	AskedAt   time.Time       `json:"asked_at"`
	ExpiresAt time.Time       `json:"expires_at"`
	DecidedBy string          `json:"decided_by"`
}

// List gives the open ones, oldest first: all for an admin, and for others their own.
func (a *Approvals) List(ctx context.Context) ([]Approval, error) {
	var listing struct{ Approvals []Approval }
	err := a.at.Do(ctx, Request{}, &listing)
	return listing.Approvals, err
}

// Get gives one.
func (a *Approvals) Get(ctx context.Context, id string) (*Approval, error) {
	return ask[Approval](ctx, a.at.child(id), Request{})
}

// Approve lets an agent's call run at once, and any other when its caller repeats it.
func (a *Approvals) Approve(ctx context.Context, id string) (*Approval, error) {
	return ask[Approval](ctx, a.at.child(id, "approve"), Request{Method: http.MethodPost})
}

// Deny refuses the call.
func (a *Approvals) Deny(ctx context.Context, id string) (*Approval, error) {
	return ask[Approval](ctx, a.at.child(id, "deny"), Request{Method: http.MethodPost})
}
