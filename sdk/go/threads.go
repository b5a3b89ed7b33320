package tenon

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// A Thread is one conversation with an agent.
type Thread struct {
	ID string
	at route
}

// ThreadInfo is a thread's state.
type ThreadInfo struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Agent     string    `json:"agent"`
	Project   string    `json:"project"`
	Parent    string    `json:"parent"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	LastEvent int64     `json:"last_event"`
	Queued    int       `json:"queued"`
	// Run is the latest, or nil.
	Run *Run `json:"run"`
}

// A Run is an agent's work on one message.
type Run struct {
	ID int64  `json:"id"`
	By string `json:"by"`
	// Status is "running", "waiting", "completed", "failed", "cancelled" or "interrupted".
	Status       string    `json:"status"`
	AgentVersion int       `json:"agent_version"`
	Steps        int       `json:"steps"`
	InputTokens  int64     `json:"input_tokens"`
	OutputTokens int64     `json:"output_tokens"`
	Cost         float64   `json:"cost"`
	Error        *RunError `json:"error"`
}

// A RunError says why a run has failed.
type RunError struct {
	Code      string `json:"code"`
	Message   string `json:"message"`
	Retryable bool   `json:"retryable"`
}

// Chat sends the message when the loop begins, and gives the events of its run, up to [RunEnded].
// The deltas of a reply add up to that reply, also across broken connections. To leave the loop
// does not stop the run.
func (t *Thread) Chat(ctx context.Context, message NewMessage) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		receipt, err := t.Send(ctx, message)
		if err != nil {
			yield(nil, err)
			return
		}
		turn := turn{receipt: receipt.ID}
		start := feed{at: t.at, lastID: strconv.FormatInt(receipt.After, 10), hasReachedHost: true}
		for event, err := range follow(ctx, start, parseEvent) {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, own := range turn.take(event) {
				if _, isLast := own.(*RunEnded); !yield(own, nil) || isLast {
					return
				}
			}
		}
	}
}

// Send returns once the message is stored.
func (t *Thread) Send(ctx context.Context, message NewMessage) (*Receipt, error) {
	key := cmp.Or(message.Key, rand.Text())
	return ask[Receipt](ctx, t.at, Request{Method: http.MethodPost, Path: "/messages", JSON: message, Key: key})
}

// Events gives all that follows the event with that id, as the host sends it, and has no end.
func (t *Thread) Events(ctx context.Context, after int64) iter.Seq2[Event, error] {
	return follow(ctx, feed{at: t.at, lastID: strconv.FormatInt(after, 10)}, parseEvent)
}

// Messages gives the newest first. A pageSize of 0 leaves that to the host.
func (t *Thread) Messages(ctx context.Context, pageSize int) iter.Seq2[Message, error] {
	return pages(func(before int64) ([]Message, int64, error) {
		var page struct {
			Messages []Message
			Next     int64
		}
		err := t.at.Do(ctx, Request{Path: "/messages", Query: query("before", before, "limit", pageSize)}, &page)
		slices.Reverse(page.Messages)
		return page.Messages, page.Next, err
	})
}

// Blob gives an attachment, or the whole of a long result, by a part's Blob.
func (t *Thread) Blob(ctx context.Context, digest string) (content []byte, err error) {
	err = t.at.child("blobs", digest).Do(ctx, Request{}, &content)
	return content, err
}

// Get gives the thread's state.
func (t *Thread) Get(ctx context.Context) (*ThreadInfo, error) {
	return ask[ThreadInfo](ctx, t.at, Request{})
}

// Rename sets the title.
func (t *Thread) Rename(ctx context.Context, title string) (*ThreadInfo, error) {
	return ask[ThreadInfo](ctx, t.at, Request{Method: http.MethodPatch, JSON: map[string]any{"title": title}})
}

// Cancel stops the run that is under way: its model, its tools and its sub-agents.
func (t *Thread) Cancel(ctx context.Context) (*ThreadInfo, error) {
	return ask[ThreadInfo](ctx, t.at, Request{Method: http.MethodPost, Path: "/cancel"})
}

// Retry goes on from where a run failed or was cancelled.
func (t *Thread) Retry(ctx context.Context) (*ThreadInfo, error) {
	return ask[ThreadInfo](ctx, t.at, Request{Method: http.MethodPost, Path: "/retry"})
}

// Export gives the thread with all its events, as a document to keep.
func (t *Thread) Export(ctx context.Context) (transcript json.RawMessage, err error) {
	err = t.at.Do(ctx, Request{Path: "/export"}, &transcript)
	return transcript, err
}

// Delete deletes the thread.
func (t *Thread) Delete(ctx context.Context) error { return t.at.delete(ctx) }
