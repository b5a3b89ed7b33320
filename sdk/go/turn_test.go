package tenon

import (
	"fmt"
	"strings"
	"testing"
)

func TestATurnsDeltasAddUpToItsReply(t *testing.T) {
	said := func(id int64, role, text string) *MessageAdded {
		return &MessageAdded{EventHead{ID: id}, Message{Role: role, Parts: []Part{{Type: "text", Text: text}}}}
	}
	delta := func(text string) Event { return &Delta{Text: text} }
	mine, queued := said(5, "user", "Hi"), said(7, "user", "Hi")
	queued.Message.QueuedAs = 5
	for want, events := range map[string][]Event{
		"5 ab c 6":          {mine, delta("ab"), &Reset{}, delta("a"), delta("bc"), said(6, "assistant", "abc")},
		"5 a bc 6":          {mine, delta("a"), said(6, "assistant", "abc")},
		"5 ab reset xy":     {mine, delta("ab"), &Reset{}, delta("xy")},
		"5 ab reset a":      {mine, delta("ab"), &Reset{EventHead{ID: 6}}, delta("a")},
		"5 a 6 a 7":         {mine, delta("a"), said(6, "assistant", "a"), said(7, "assistant", "a")},
		"5 7 new":           {&MessageQueued{EventHead: EventHead{ID: 5}}, delta("old"), &RunEnded{}, queued, delta("new")},
		"5 abc reset xyz 6": {mine, delta("abc"), said(6, "assistant", "xyz")},
	} {
		turn := turn{receipt: 5}
		var got []string
		for _, event := range events {
			for _, own := range turn.take(event) {
				switch own := own.(type) {
				case *Delta:
					got = append(got, own.Text)
				case *Reset:
					got = append(got, "reset")
				default:
					got = append(got, fmt.Sprint(own.Head().ID))
				}
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
