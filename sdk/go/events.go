package tenon

import (
	"encoding/json"
	"time"

	"tenon/internal/sse"
)

// An Event is something that has happened in a thread. Tell which by a type switch: each is a
// pointer to a struct that embeds [EventHead].
type Event interface{ Head() EventHead }

// EventHead is what all events have.
type EventHead struct {
	Type string `json:"type"`
	// ID counts from 1. It is 0, and At is zero, for an event that is not stored.
	ID int64     `json:"id"`
	At time.Time `json:"at"`
}

// Head implements [Event].
func (h EventHead) Head() EventHead { return h }

type (
	// A Delta is a piece of a reply that is arriving. Either part may be empty.
	Delta struct {
		EventHead
		Text      string `json:"text"`
		Reasoning string `json:"reasoning"`
	}

	// A Reset voids the deltas since the assistant's last message.
	Reset struct{ EventHead }

	// MessageAdded has a whole message. The assistant's replaces its deltas.
	MessageAdded struct {
		EventHead
		Message Message `json:"message"`
	}

	// MessageQueued has a message that waits. It comes again, with this ID as its QueuedAs.
	MessageQueued struct {
		EventHead
		Message Message `json:"message"`
		Mode    Mode    `json:"mode"`
	}

	// RunStarted begins a run.
	RunStarted struct {
		EventHead
		Run Run `json:"run"`
	}

	// RunWaiting says that a run needs an approval or an answer.
	RunWaiting struct {
		EventHead
		Run Run `json:"run"`
	}

	// RunEnded is a run's last event, also if it has failed.
	RunEnded struct {
		EventHead
		Run Run `json:"run"`
	}

	// ToolStarted says that a call has begun.
	ToolStarted struct {
		EventHead
		CallID string `json:"call_id"`
		Name   string `json:"name"`
	}

	// ApprovalRequested says that a call waits for consent.
	ApprovalRequested struct {
		EventHead
		CallID   string   `json:"call_id"`
		Approval Approval `json:"approval"`
	}

	// ApprovalDecided ends that wait.
	ApprovalDecided struct {
		EventHead
		CallID     string `json:"call_id"`
		ApprovalID string `json:"approval_id"`
		Approved   bool   `json:"approved"`
		By         string `json:"by"`
	}

	// A Question is the agent's. [Thread.Send] answers it.
	Question struct {
		EventHead
		CallID  string   `json:"call_id"`
		Text    string   `json:"text"`
		Choices []string `json:"choices"`
	}

	// SubAgent names the thread in which another agent works on a task.
	SubAgent struct {
		EventHead
		CallID string `json:"call_id"`
		Task   string `json:"task"`
		Thread string `json:"thread"`
	}

	// A Note is a workflow's, such as a plan.
	Note struct {
		EventHead
		Kind string          `json:"kind"`
		Data json.RawMessage `json:"data"`
	}

	// A Summary stands in, for the model, for the events up to Through.
	Summary struct {
		EventHead
		Text    string `json:"text"`
		Through int64  `json:"through"`
	}

	// Titled gives the thread's new title.
	Titled struct {
		EventHead
		Title string `json:"title"`
	}

	// Heard says that a spoken reply was cut off, and now has only this text.
	Heard struct {
		EventHead
		MessageID int64  `json:"message"`
		Text      string `json:"text"`
	}

	// An UnknownEvent is of a type that a later host has added.
	UnknownEvent struct {
		EventHead
		JSON json.RawMessage `json:"-"`
	}
)

func parseEvent(frame sse.Event) (Event, error) {
	var event Event
	head := EventHead{Type: frame.Name}
	switch frame.Name {
	case "delta":
		event = &Delta{EventHead: head}
	case "reset":
		event = &Reset{head}
	case "message":
		event = &MessageAdded{EventHead: head}
	case "queued":
		event = &MessageQueued{EventHead: head}
	case "run_started":
		event = &RunStarted{EventHead: head}
	case "run_waiting":
		event = &RunWaiting{EventHead: head}
	case "run_ended":
		event = &RunEnded{EventHead: head}
	case "tool_started":
		event = &ToolStarted{EventHead: head}
	case "approval_requested":
		event = &ApprovalRequested{EventHead: head}
	case "approval_decided":
		event = &ApprovalDecided{EventHead: head}
	case "question":
		event = &Question{EventHead: head}
	case "sub_agent":
		event = &SubAgent{EventHead: head}
	case "note":
		event = &Note{EventHead: head}
	case "summary":
		event = &Summary{EventHead: head}
	case "title":
		event = &Titled{EventHead: head}
	case "heard":
		event = &Heard{EventHead: head}
	default:
		event = &UnknownEvent{head, frame.Data}
	}
	if json.Unmarshal(frame.Data, event) != nil {
		return nil, &UnexpectedAnswerError{Body: string(frame.Data)}
	}
	return event, nil
}
