package peer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"tenon/internal/frame"
)

var (
	errFinished = errors.New("the call is over")
	errBrokeOff = errors.New("the host broke the call off")
)

// A call is one that either end has made: a body each way, and the credit for both.
type call struct {
	conn *Conn
	id   uint32
	// ctx ends when the call is over.
	ctx  context.Context
	end  context.CancelCauseFunc
	head chan frame.Frame // Gets the reply's first frame.

	readable, writable signal

	mu         sync.Mutex
	hasReply   bool
	unread     bytes.Buffer
	isComplete bool // The host's body has ended.
	uncredited int  // Read, and not yet given back as credit.
	credit     int64
}

// A signal wakes one goroutine, now or at its next wait.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// newCall keeps the call until it is over, and then tells the host if that needs telling.
func (c *Conn) newCall(id uint32) *call {
	k := &call{
		conn:     c,
		id:       id,
		head:     make(chan frame.Frame, 1),
		readable: make(signal, 1),
		writable: make(signal, 1),
		credit:   hostWindow,
	}
	k.ctx, k.end = context.WithCancelCause(c.life)
	c.mu.Lock()
	c.calls[id] = k
	c.mu.Unlock()
	context.AfterFunc(k.ctx, func() {
		c.mu.Lock()
		delete(c.calls, id)
		c.mu.Unlock()
		if cause := context.Cause(k.ctx); cause != errFinished && cause != errBrokeOff {
			_ = c.send(c.life, frame.Frame{Kind: frame.Cancel, ID: id})
		}
		if k.isOwn() {
			<-c.places
		}
	})
	return k
}

func (k *call) isOwn() bool { return k.id%2 == 1 }

// take never waits, since it holds up the whole connection.
func (k *call) take(f frame.Frame) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch {
	case f.Kind == frame.Cancel:
		k.end(errBrokeOff)
		return nil
	case f.Kind == frame.Credit:
		k.credit += int64(f.Credit)
		k.writable.raise()
		return nil
	case k.ctx.Err() != nil:
		return nil
	case k.isComplete || (f.Kind == frame.Reply) != (k.isOwn() && !k.hasReply):
		return violation("a frame of call %d is out of order", k.id)
	case k.unread.Len()+k.uncredited+len(f.Body) > k.conn.config.Window:
		return violation("the body of call %d is beyond its credit", k.id)
	}
	k.unread.Write(f.Body)
	k.isComplete = f.Last
	k.readable.raise()
	if f.Kind == frame.Reply {
		k.hasReply = true
		k.head <- f
	}
	if f.Last && k.isOwn() {
		k.end(errFinished)
	}
	return nil
}

// Read gives the host's body, and credit for it.
func (k *call) Read(p []byte) (int, error) {
	for {
		// Asked first, since all that came before the end is then in the buffer.
		isOver := k.ctx.Err() != nil
		n, due, isAtEnd := k.consume(p)
		if due > 0 {
			// If it fails, the call is over, which the next Read tells.
			_ = k.conn.send(k.ctx, frame.Frame{Kind: frame.Credit, ID: k.id, Credit: uint32(due)})
		}
		switch {
		case n > 0 || len(p) == 0:
			return n, nil
		case isAtEnd:
			return 0, io.EOF
		case isOver:
			return 0, k.conn.failure(k.ctx)
		}
		select {
		case <-k.readable:
		case <-k.ctx.Done():
		}
	}
}

// consume saves credit up to half the window, so that small reads do not each cost a frame.
func (k *call) consume(p []byte) (n, due int, isAtEnd bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	n, _ = k.unread.Read(p)
	if k.uncredited += n; k.uncredited >= k.conn.config.Window/2 && !k.isComplete {
		due, k.uncredited = k.uncredited, 0
	}
	return n, due, k.isComplete && k.unread.Len() == 0
}

// Close cancels the call, unless it is over.
func (k *call) Close() error {
	k.end(context.Canceled)
	return nil
}

// reserve waits for credit, and uses up to so much of it.
func (k *call) reserve(most int) (int, error) {
	for {
		k.mu.Lock()
		granted := min(int64(most), k.credit)
		k.credit -= granted
		k.mu.Unlock()
		if granted > 0 || most == 0 {
			return int(granted), nil
		}
		select {
		case <-k.writable:
		case <-k.ctx.Done():
			return 0, k.conn.failure(k.ctx)
		}
	}
}

// stream sends a body as data frames, after a first frame that had none of it.
func (k *call) stream(body io.Reader) error {
	buffer := make([]byte, k.conn.config.Frame-frame.Prefix)
	for {
		n, err := body.Read(buffer)
		if err != nil && err != io.EOF {
			return fmt.Errorf("peer: cannot read the body: %w", err)
		}
		for rest := buffer[:n]; len(rest) > 0; {
			size, err := k.reserve(len(rest))
			if err == nil {
				err = k.conn.send(k.ctx, frame.Frame{Kind: frame.Data, ID: k.id, Body: rest[:size]})
			}
			if err != nil {
				return err
			}
			rest = rest[size:]
		}
		if err == io.EOF {
			return k.conn.send(k.ctx, frame.Frame{Kind: frame.Data, ID: k.id, Last: true})
		}
	}
}

// pack puts a small body into its first frame. One whose size is unknown, -1, is never small.
func (c *Conn) pack(first frame.Frame, body io.Reader, size int64) (frame.Frame, error) {
	bare, err := first.Encode()
	if err != nil {
		return first, fmt.Errorf("peer: %w", err)
	}
	if size == 0 || (size > 0 && size <= int64(c.config.Frame-len(bare))) {
		first.Body, first.Last = make([]byte, size), true
		if _, err := io.ReadFull(body, first.Body); err != nil {
			return first, fmt.Errorf("peer: cannot read the body: %w", err)
		}
	}
	return first, nil
}
