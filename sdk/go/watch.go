package tenon

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// A watch ends an attempt whose host is silent for too long. The caller's own time does not count.
type watch struct {
	caller, ctx context.Context
	cancel      context.CancelCauseFunc
	timer       *time.Timer
	limit       time.Duration
	isAnswered  atomic.Bool
	unreadable  atomic.Pointer[error] // Why the caller's body failed.
}

func newWatch(caller context.Context, limit time.Duration) *watch {
	w := &watch{caller: caller, limit: limit}
	w.ctx, w.cancel = context.WithCancelCause(caller)
	w.timer = time.AfterFunc(limit, func() {
		w.cancel(fmt.Errorf("it was silent for %v: %w", limit, os.ErrDeadlineExceeded))
	})
	return w
}

func (w *watch) end() {
	w.timer.Stop()
	w.cancel(nil)
}

// explain tells the caller's own cancellation, or body, from a failure of the connection.
func (w *watch) explain(err error) error {
	if w.caller.Err() != nil {
		return w.caller.Err()
	}
	if cause := w.unreadable.Load(); cause != nil {
		return fmt.Errorf("tenon: cannot read the body: %w", *cause)
	}
	if w.ctx.Err() != nil {
		err = context.Cause(w.ctx)
	}
	return &ConnectionError{err}
}

func (w *watch) upload(body io.Reader) io.ReadCloser {
	return io.NopCloser(watchedUpload{w, body})
}

func (w *watch) download(body io.ReadCloser) io.ReadCloser {
	w.isAnswered.Store(true)
	w.timer.Stop()
	return watchedDownload{w, body}
}

type watchedUpload struct {
	*watch
	body io.Reader
}

func (u watchedUpload) Read(p []byte) (int, error) {
	if !u.isAnswered.Load() {
		u.timer.Stop()
	}
	n, err := u.body.Read(p)
	if err != nil && err != io.EOF {
		u.unreadable.Store(&err)
	}
	if !u.isAnswered.Load() {
		u.timer.Reset(u.limit)
	}
	return n, err
}

type watchedDownload struct {
	*watch
	body io.ReadCloser
}

func (d watchedDownload) Read(p []byte) (int, error) {
	d.timer.Reset(d.limit)
	defer d.timer.Stop()
	n, err := d.body.Read(p)
	if err != nil && err != io.EOF {
		err = d.explain(err)
	}
	return n, err
}

func (d watchedDownload) Close() error {
	defer d.end()
	return d.body.Close()
}
