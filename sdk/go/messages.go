package tenon

import (
	"slices"
	"strings"
	"time"
)

// A Mode says what a message does during a run. With none, it answers the run's question if
// there is one, and otherwise queues.
type Mode string

const (
	// Queue begins a run of its own, once this one has ended.
	Queue Mode = "queue"
	// Steer reaches the model at its next step.
	Steer Mode = "steer"
	// Interrupt ends the run, and begins another.
	Interrupt Mode = "interrupt"
)

// A NewMessage is one to send.
type NewMessage struct {
	Text        string       `json:"text"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Mode        Mode         `json:"mode,omitempty"`
	// Key has the same message sent once, also across a restart of the program. It is random if
	// it is empty.
	Key string `json:"-"`
}

// An Attachment is a file that goes with a message.
type Attachment struct {
	Name string `json:"name"`
	// MIMEType follows from the name if it is empty.
	MIMEType string `json:"mime_type,omitempty"`
	Data     []byte `json:"data"`
}

// A Receipt says that a message is stored.
type Receipt struct {
	// ID is that of the message's event, and After that of the event before it.
	ID    int64 `json:"id"`
	After int64 `json:"after"`
	// Outcome is "started", "queued", "steering" or "answered".
	Outcome string `json:"outcome"`
}

// A Message is one in a thread.
type Message struct {
	ID int64     `json:"id"`
	At time.Time `json:"at"`
	// Role is "user", "assistant" or "tool".
	Role     string `json:"role"`
	By       string `json:"by"`
	Parts    []Part `json:"parts"`
	QueuedAs int64  `json:"queued_as"`
}

// A Part is a piece of a message. Its Type says which other fields it has.
type Part struct {
	// Type is "text", "reasoning", "refusal", "file", "tool_call" or "tool_result".
	Type string `json:"type"`
	Text string `json:"text"`
	// Name is a file's or a tool's.
	Name string `json:"name"`
	// Blob is for [Thread.Blob]: a file, or the whole of a long result.
	Blob     string `json:"blob"`
	MIMEType string `json:"mime_type"`
	Size     int64  `json:"size"`
	// ID and Arguments are a call's.
	ID        string `json:"id"`
	Arguments string `json:"arguments"`
	// CallID and Status are a result's.
	CallID string `json:"call_id"`
	Status string `json:"status"`
}

// Text gives what the message says, without reasoning, calls or results.
func (m Message) Text() string { return m.joined("text", "refusal") }

// Reasoning gives what the model thought.
func (m Message) Reasoning() string { return m.joined("reasoning") }

func (m Message) joined(types ...string) string {
	var text strings.Builder
	for _, part := range m.Parts {
		if slices.Contains(types, part.Type) {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}
