package tenon

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// Beyond the ten minutes that the host waits for an agent that is called as a tool.
const longestCall = 11 * time.Minute

// Tools are a workspace's.
type Tools struct{ at route }

// A ToolSpec describes a tool.
type ToolSpec struct {
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"input_schema"`
	OutputSchema json.RawMessage `json:"output_schema"`
	ReadOnly     bool            `json:"read_only"`
	Idempotent   bool            `json:"idempotent"`
}

// A CallResult is all that a call gives.
type CallResult struct {
	Result  json.RawMessage `json:"result"`
	Content []Content       `json:"content"`
	Logs    []LogLine       `json:"logs"`
}

// Content is text, an image or a file that a tool gives beside its result.
type Content struct {
	// Type is "text" or "media".
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	Name     string `json:"name,omitempty"`
	MIMEType string `json:"mime_type,omitempty"`
	Data     []byte `json:"data,omitempty"`
}

// A LogLine is one that a tool has printed.
type LogLine struct {
	Level   string `json:"level"`
	Message string `json:"message"`
}

// List gives those that the token may call.
func (t *Tools) List(ctx context.Context) ([]ToolSpec, error) {
	var listing struct{ Tools []ToolSpec }
	err := t.at.Do(ctx, Request{}, &listing)
	return listing.Tools, err
}

// Call decodes the tool's result into result. That and arguments may be nil. A call whose
// connection breaks is never repeated, and to cancel the context cancels the call.
func (t *Tools) Call(ctx context.Context, name string, arguments, result any) error {
	return call(ctx, t.at.child(name), arguments, result)
}

// Invoke is like Call, and also gives the tool's content and, if asked, what it has printed.
func (t *Tools) Invoke(ctx context.Context, name string, arguments any, logs bool) (*CallResult, error) {
	return invoke(ctx, t.at.child(name), arguments, logs)
}

func call(ctx context.Context, at route, arguments, result any) error {
	answer, err := invoke(ctx, at, arguments, false)
	if err != nil || result == nil {
		return err
	}
	return unmarshal(answer.Result, result)
}

func invoke(ctx context.Context, at route, arguments any, logs bool) (*CallResult, error) {
	if arguments == nil {
		arguments = struct{}{}
	}
	request := Request{Method: http.MethodPost, Query: query("logs", logs), JSON: arguments, Silence: longestCall}
	return ask[CallResult](ctx, at, request)
}
