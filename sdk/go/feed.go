package tenon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"

	"tenon/internal/sse"
)

const (
	// The host sends a comment every 15 seconds, so a stream that is silent for longer has broken.
	streamSilence = 45 * time.Second
	largestEvent  = 64 << 20
)

// A feed follows a thread's events, or a service's, across as many connections as it takes.
type feed struct {
	at     route
	query  url.Values
	lastID string
	// A host that has never answered is more likely a wrong URL than a restart.
	hasReachedHost bool
	failingSince   time.Time
	failures       int
}

// follow has no end but an error. It takes a copy of the feed, so each loop begins afresh.
func follow[T any](ctx context.Context, start feed, parse func(sse.Event) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		f := start
		for {
			err := f.connect(ctx, func(frame sse.Event) (bool, error) {
				event, err := parse(frame)
				return err == nil && yield(event, nil), err
			})
			if err == nil {
				return
			}
			if err = f.waitOut(ctx, err); err != nil {
				yield(*new(T), err)
				return
			}
		}
	}
}

// connect reads one connection for as long as take wants more.
func (f *feed) connect(ctx context.Context, take func(sse.Event) (bool, error)) error {
	header := http.Header{"Accept": {"text/event-stream"}}
	if f.lastID != "" {
		header.Set("Last-Event-ID", f.lastID)
	}
	response, err := f.at.Open(ctx, Request{Path: "/events", Query: f.query, Header: header, Silence: streamSilence})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if kind := response.Header.Get("Content-Type"); kind != "" && !strings.HasPrefix(kind, "text/event-stream") {
		return &UnexpectedAnswerError{Status: response.StatusCode, Body: kind + " in place of events"}
	}
	f.hasReachedHost, f.failingSince = true, time.Time{}
	for frames := sse.NewReader(response.Body, largestEvent); ; {
		frame, err := frames.Next()
		switch {
		case err == io.EOF:
			return &ConnectionError{errors.New("it ended the stream")}
		case err == sse.ErrTooLarge:
			return fmt.Errorf("tenon: %w: the limit is %d MiB", err, largestEvent>>20)
		case err != nil:
			return err
		case frame.Name == "error":
			return errorIn(frame.Data, 0, 0)
		case frame.ID != "":
			f.lastID = frame.ID
		}
		// A service's first frame has only an id, so that a break before its first event loses nothing.
		if len(frame.Data) > 0 {
			f.failures = 0
			if wantsMore, err := take(frame); !wantsMore {
				return err
			}
		}
	}
}

// waitOut pauses before the next connection, or gives the error back if none could mend it.
func (f *feed) waitOut(ctx context.Context, err error) error {
	if f.failingSince.IsZero() {
		f.failingSince = time.Now()
	}
	setback := setbackOf(err)
	pause := setback.pause(f.failures)
	f.failures++
	// A token that ends in mid-stream is renewed when the next connection is refused.
	ended, _ := err.(*Error)
	hasExpired := ended != nil && ended.Code == ErrUnauthorized && ended.Status == 0
	couldMend := f.hasReachedHost && (setback.isPassing || hasExpired)
	if !couldMend || time.Since(f.failingSince)+pause > f.at.link.patience {
		return err
	}
	return sleep(ctx, pause)
}
