package peer

import (
	"context"
	"encoding/json"
	"sync"

	"tenon"
	"tenon/internal/frame"
)

// Twenty seconds of sound.
const eventBacklog = 1024

// An Event is what the host sends outside calls: [Audio], [VoiceState], [Caption], [Hush],
// [VoiceFailed] or [OtherEvent].
type Event interface{ isEvent() }

// Audio is 20 ms of the agent's voice. Play it as it comes.
type Audio struct {
	Sequence uint32
	Sound    []byte
}

// VoiceState is "hearing", "thinking", "speaking" or "idle".
type VoiceState struct{ State string }

// A Caption is a sentence of the "user" or the "assistant".
type Caption struct {
	Role, Text string
	// Speaker is who spoke, if the agent has a recogniser that could tell.
	Speaker string
}

// Hush says to drop the sound before that number which is not yet played.
type Hush struct{ Sequence uint32 }

// Drops reports whether that sound is among it. Numbers wrap around.
func (h Hush) Drops(audio Audio) bool { return int32(audio.Sequence-h.Sequence) < 0 }

// VoiceFailed says why the agent cannot answer. Its fallback follows.
type VoiceFailed struct{ Error *tenon.Error }

// An OtherEvent is one that this release has no type for.
type OtherEvent struct {
	Name string
	Data json.RawMessage
}

func (Audio) isEvent()       {}
func (VoiceState) isEvent()  {}
func (Caption) isEvent()     {}
func (Hush) isEvent()        {}
func (VoiceFailed) isEvent() {}
func (OtherEvent) isEvent()  {}

// Events gives the host's events and sound as they come, and is closed when the connection ends.
// Once 1,024 are waiting, the oldest is dropped.
func (c *Conn) Events() <-chan Event { return c.events.waiting }

// Emit sends an event, with JSON.
func (c *Conn) Emit(ctx context.Context, name string, data any) error {
	message, err := encodeWhole(frame.Event, name, data)
	if err != nil {
		return err
	}
	return c.post(ctx, message)
}

func eventOf(f frame.Frame) Event {
	switch {
	case f.Kind == frame.Audio:
		return Audio{f.ID, f.Body}
	case f.Line == "voice.state":
		return decodeEvent[VoiceState](f)
	case f.Line == "voice.caption":
		return decodeEvent[Caption](f)
	case f.Line == "voice.hush":
		return decodeEvent[Hush](f)
	case f.Line == "voice.failed":
		return decodeEvent[VoiceFailed](f)
	}
	return OtherEvent{f.Line, f.Body}
}

func decodeEvent[T Event](f frame.Frame) Event {
	var event T
	if json.Unmarshal(f.Body, &event) != nil {
		return OtherEvent{f.Line, f.Body}
	}
	return event
}

// An eventQueue never makes its writers wait, so a program that reads no events stops no calls.
type eventQueue struct {
	mu       sync.Mutex
	waiting  chan Event
	isClosed bool
}

func newEventQueue() *eventQueue { return &eventQueue{waiting: make(chan Event, eventBacklog)} }

func (q *eventQueue) take(f frame.Frame) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.isClosed || f.Line == "ping" {
		return
	}
	if len(q.waiting) == eventBacklog {
		select {
		case <-q.waiting:
		default:
		}
	}
	q.waiting <- eventOf(f)
}

func (q *eventQueue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.isClosed = true
	close(q.waiting)
}
