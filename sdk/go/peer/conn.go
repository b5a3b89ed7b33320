// Package peer speaks Tenon's peer protocol: calls both ways, events and sound, all on one
// connection. The application supplies that as a [Channel], from the WebSocket or WebRTC library
// of its choice.
package peer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"tenon"
	"tenon/internal/frame"
)

const (
	hostWindow = 65536
	mostCalls  = 64
	// How long the last message, or the host's goodbye, gets when a connection ends.
	linger = time.Second
)

// A Channel carries whole binary messages: a WebSocket, or a WebRTC data channel. Send and Receive
// are each called by one goroutine at a time.
type Channel interface {
	Send(message []byte) error
	// Receive waits for a message, which the channel does not touch again.
	Receive() ([]byte, error)
	// Close makes a Send or a Receive that waits return an error. It is called once.
	Close() error
}

// ErrProtocol is for a host that has sent what the protocol does not allow.
var ErrProtocol = errors.New("the host broke the peer protocol")

func violation(format string, arguments ...any) error {
	return fmt.Errorf("peer: %w: %s", ErrProtocol, fmt.Sprintf(format, arguments...))
}

// A Conn is a connection that the host has welcomed. Goroutines may share it.
type Conn struct {
	config  Config
	welcome Welcome
	client  *tenon.Client

	// life ends with the connection, and its cause is why.
	life context.Context
	end  context.CancelCauseFunc
	// The goroutine that reads never writes to these, so a full channel cannot stop it.
	outbox, lossyOutbox chan []byte

	places  chan struct{} // One for each open call of the peer's.
	opening chan struct{} // Held while a call gets its id and is sent, since ids have to count up.
	nextID  uint32

	mu    sync.Mutex
	calls map[uint32]*call

	declaring sync.Mutex
	tools     atomic.Pointer[map[string]Handler]
	events    *eventQueue
	sequence  atomic.Uint32
}

// Connect greets the host, and returns at its welcome, which a device that pairs has to wait for.
// The context bounds only that. The channels are closed when it fails, or the connection ends.
//
// A refusal is a [*tenon.Error].
func Connect(ctx context.Context, channel Channel, config Config) (*Conn, error) {
	c := &Conn{
		outbox:  make(chan []byte),
		places:  make(chan struct{}, mostCalls),
		opening: make(chan struct{}, 1),
		nextID:  1,
		calls:   map[uint32]*call{},
		events:  newEventQueue(),
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	context.AfterFunc(c.life, func() {
		channel.Close()
		if config.Lossy != nil {
			config.Lossy.Close()
		}
		c.events.close()
	})
	if err := c.begin(ctx, channel, config); err != nil {
		c.end(err)
		return nil, c.Err()
	}
	go c.read(channel)
	go c.write(channel)
	if config.Lossy != nil {
		c.lossyOutbox = make(chan []byte, lossyBacklog)
		go c.readLossy()
		go c.writeLossy()
	}
	return c, nil
}

func (c *Conn) begin(ctx context.Context, channel Channel, config Config) (err error) {
	if err := config.complete(); err != nil {
		return err
	}
	c.config = config
	// RoundTrip reads only the path of a URL.
	if c.client, err = tenon.New(tenon.Config{URL: "http://peer.invalid", Transport: c}); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { c.end(ctx.Err()) })
	c.welcome, err = greet(channel, config)
	if !stop() {
		return ctx.Err()
	}
	return err
}

// Welcome says whom the host takes the peer for.
func (c *Conn) Welcome() Welcome { return c.welcome }

// Client gives the ordinary client, whose requests are calls on this connection.
func (c *Conn) Client() *tenon.Client { return c.client }

// Workspace gives that client's handle of the connection's workspace.
func (c *Conn) Workspace() *tenon.Workspace { return c.client.Workspace(c.config.Workspace) }

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.life.Done() }

// Err is nil until then. It is a [*tenon.Error] after the host's goodbye, a
// [*tenon.ConnectionError] after a loss, and [tenon.ErrClosed] after Close.
func (c *Conn) Err() error { return context.Cause(c.life) }

// Close ends the connection, and all its calls. Runs go on.
func (c *Conn) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), linger)
	defer cancel()
	// Once the writer takes this, it has sent all before it.
	_ = c.post(ctx, nil)
	c.end(tenon.ErrClosed)
	return nil
}

// failure says why something of the caller's could not go on.
func (c *Conn) failure(ctx context.Context) error {
	switch cause := c.Err(); cause {
	case nil:
		return context.Cause(ctx)
	case tenon.ErrClosed:
		return cause
	default:
		return fmt.Errorf("%w: %w", tenon.ErrClosed, cause)
	}
}

// enqueue waits for room in a queue, or for a place in a semaphore.
func enqueue[T any](ctx context.Context, c *Conn, queue chan<- T, item T) error {
	if ctx.Err() == nil && c.life.Err() == nil {
		select {
		case queue <- item:
			return nil
		case <-ctx.Done():
		case <-c.life.Done():
		}
	}
	return c.failure(ctx)
}

func (c *Conn) post(ctx context.Context, message []byte) error {
	return enqueue(ctx, c, c.outbox, message)
}

func (c *Conn) send(ctx context.Context, f frame.Frame) error {
	message, err := f.Encode()
	if err != nil {
		return fmt.Errorf("peer: %w", err)
	}
	return c.post(ctx, message)
}

func (c *Conn) write(channel Channel) {
	for {
		select {
		case <-c.life.Done():
			return
		case message := <-c.outbox:
			if message == nil {
				continue
			}
			if err := channel.Send(message); err != nil {
				// A goodbye that is still to be read would say more.
				time.AfterFunc(linger, func() { c.end(&tenon.ConnectionError{Err: err}) })
				return
			}
		}
	}
}

func (c *Conn) read(channel Channel) {
	for c.life.Err() == nil {
		f, err := receive(channel)
		if err == nil {
			err = c.dispatch(f)
		}
		if err != nil {
			c.end(err)
		}
	}
}

func (c *Conn) dispatch(f frame.Frame) error {
	switch f.Kind {
	case frame.Call:
		return c.accept(f)
	case frame.Reply, frame.Data, frame.Cancel, frame.Credit:
		c.mu.Lock()
		call := c.calls[f.ID]
		c.mu.Unlock()
		// Frames of a call that is over may still arrive.
		if call != nil {
			return call.take(f)
		}
	case frame.Event, frame.Audio:
		if f.Line == "goodbye" {
			return goodbye(f.Body)
		}
		c.events.take(f)
	}
	return nil
}

func receive(channel Channel) (frame.Frame, error) {
	message, err := channel.Receive()
	if err != nil {
		return frame.Frame{}, &tenon.ConnectionError{Err: err}
	}
	f, err := frame.Decode(message)
	if err != nil {
		return f, violation("%v", err)
	}
	return f, nil
}

// encodeWhole makes an event or a note.
func encodeWhole(kind frame.Kind, line string, data any) ([]byte, error) {
	body, err := encodeJSON(data)
	if err != nil {
		return nil, err
	}
	message, err := frame.Frame{Kind: kind, Line: line, Body: body}.Encode()
	if err != nil {
		return nil, fmt.Errorf("peer: %w", err)
	}
	return message, nil
}

func encodeJSON(data any) ([]byte, error) {
	if data == nil {
		data = struct{}{}
	}
	body, err := json.Marshal(data)
	if err != nil {
		return nil, fmt.Errorf("peer: %w", err)
	}
	return body, nil
}
