package tenon

import "strings"

// A turn is one message's share of a thread's events. It passes over the runs before that
// message, and makes each reply's deltas add up to that reply. The host's do not: it repeats them
// after a reconnection, and leaves out those that the reply's message has overtaken.
type turn struct {
	receipt         int64
	hasBegun        bool
	text, reasoning progress
}

// progress is a reply as the host has sent it on this connection, and as it has been passed on.
type progress struct{ sent, given string }

// advance gives what has not been passed on yet.
func (p *progress) advance(sent string) string {
	p.sent = sent
	news, ok := strings.CutPrefix(sent, p.given)
	if !ok {
		return ""
	}
	p.given = sent
	return news
}

func (t *turn) take(event Event) []Event {
	if added, ok := event.(*MessageAdded); ok && (added.ID == t.receipt || added.Message.QueuedAs == t.receipt) {
		t.hasBegun = true
	}
	if queued, ok := event.(*MessageQueued); !t.hasBegun && (!ok || queued.ID != t.receipt) {
		return nil
	}
	switch event := event.(type) {
	case *Delta:
		return t.catchUp(t.text.sent+event.Text, t.reasoning.sent+event.Reasoning)
	case *Reset:
		// Only one that is stored says that the model begins again, and not just the connection.
		if event.ID == 0 {
			t.text.sent, t.reasoning.sent = "", ""
			return nil
		}
		t.forgetReply()
	case *MessageAdded:
		if event.Message.Role == "assistant" {
			defer t.forgetReply()
			return append(t.catchUp(event.Message.Text(), event.Message.Reasoning()), event)
		}
	}
	return []Event{event}
}

func (t *turn) forgetReply() { t.text, t.reasoning = progress{}, progress{} }

func (t *turn) catchUp(text, reasoning string) (events []Event) {
	if !strings.HasPrefix(text, t.text.given) && !strings.HasPrefix(t.text.given, text) {
		t.forgetReply()
		events = append(events, &Reset{EventHead{Type: "reset"}})
	}
	if said, thought := t.text.advance(text), t.reasoning.advance(reasoning); said != "" || thought != "" {
		events = append(events, &Delta{EventHead{Type: "delta"}, said, thought})
	}
	return events
}
