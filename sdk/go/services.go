package tenon

import (
	"context"
	"encoding/json"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"tenon/internal/sse"
)

// A Service is a plugin that keeps state, and has methods and events.
type Service struct {
	Name        string
	DeadLetters *DeadLetters
	at          route
}

// ServiceInfo describes a service.
type ServiceInfo struct {
	Name        string          `json:"name"`
	Plugin      string          `json:"plugin"`
	Version     string          `json:"version"`
	Description string          `json:"description"`
	Methods     []ServiceMethod `json:"methods"`
	// URL is that of its own site, if it has one.
	URL string `json:"url"`
}

// A ServiceMethod describes a method, and whom it is for.
type ServiceMethod struct {
	ToolSpec
	Callers []string `json:"callers"`
}

// A ServiceEvent is one that a service has published.
type ServiceEvent struct {
	ID    int64           `json:"id"`
	Topic string          `json:"topic"`
	At    time.Time       `json:"at"`
	Data  json.RawMessage `json:"data"`
}

// FromNow stands for the moment at which a loop over [Service.Events] begins.
const FromNow int64 = -1

// Call calls a method, as [Tools.Call] does a tool.
func (s *Service) Call(ctx context.Context, method string, arguments, result any) error {
	return call(ctx, s.at.child("methods", method), arguments, result)
}

// Events gives those that follow the one with that id, and has no end. After 0 come all that are
// kept, and after [FromNow] only new ones. The topic is a glob pattern, or "" for all.
func (s *Service) Events(ctx context.Context, after int64, topic string) iter.Seq2[ServiceEvent, error] {
	start := feed{at: s.at, query: query("topic", topic)}
	if after != FromNow {
		start.lastID = strconv.FormatInt(after, 10)
	}
	return follow(ctx, start, func(frame sse.Event) (event ServiceEvent, err error) {
		err = unmarshal(frame.Data, &event)
		return event, err
	})
}

// Download reads from the service's HTTP handler. The query may be nil.
func (s *Service) Download(ctx context.Context, path string, query url.Values, part Range) (*Download, error) {
	header, err := part.header()
	if err != nil {
		return nil, err
	}
	response, err := s.at.child("http").descendant(path).Open(ctx, Request{Query: query, Header: header})
	if err != nil {
		return nil, err
	}
	return part.of(response)
}

// Upload writes to the service's HTTP handler, and gives its answer. The query may be nil.
func (s *Service) Upload(ctx context.Context, path string, query url.Values, content io.Reader) (answer []byte, err error) {
	request := Request{Method: http.MethodPut, Query: query, Body: content, Silence: longestCall}
	err = s.at.child("http").descendant(path).Do(ctx, request, &answer)
	return answer, err
}

// DeadLetters are the events and timers that a service has failed at too often. They take an admin.
type DeadLetters struct{ at route }

// A DeadLetter is one of them.
type DeadLetter struct {
	ID string `json:"id"`
	// Kind is "event" or "timer".
	Kind     string          `json:"kind"`
	Name     string          `json:"name"`
	Data     json.RawMessage `json:"data"`
	At       time.Time       `json:"at"`
	Attempts int             `json:"attempts"`
	Error    string          `json:"error"`
}

// List gives the oldest first.
func (d *DeadLetters) List(ctx context.Context) iter.Seq2[DeadLetter, error] {
	return pages(func(after string) ([]DeadLetter, string, error) {
		var page struct {
			Letters []DeadLetter
			Next    string
		}
		err := d.at.Do(ctx, Request{Query: query("after", after)}, &page)
		return page.Letters, page.Next, err
	})
}

// Retry has one delivered afresh, and does not wait for that.
func (d *DeadLetters) Retry(ctx context.Context, id string) error {
	return d.at.child(id, "retry").Do(ctx, Request{Method: http.MethodPost}, nil)
}

// Discard deletes one.
func (d *DeadLetters) Discard(ctx context.Context, id string) error {
	return d.at.child(id).delete(ctx)
}
