package sse

import (
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// pieces gives its text a few bytes at a time.
type pieces struct {
	text   *strings.Reader
	random *rand.Rand
}

func (p pieces) Read(buffer []byte) (int, error) {
	return p.text.Read(buffer[:min(len(buffer), 1+p.random.IntN(9))])
}

type plain struct{ name, id, data string }

func readAll(source io.Reader, limit int) (events []plain, err error) {
	for reader := NewReader(source, limit); ; {
		event, err := reader.Next()
		if err != nil {
			return events, err
		}
		events = append(events, plain{event.Name, event.ID, string(event.Data)})
	}
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func TestEventsSurviveAnyLineEndsPiecesAndCut(t *testing.T) {
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		end, text := pick(random, "\n", "\r\n", "\r"), pick(random, "", "\uFEFF")
		var events []plain
		var ends []int
		for range 1 + random.IntN(5) {
			event := plain{name: pick(random, "", "delta"), id: pick(random, "", "7")}
			for range random.IntN(12) {
				event.data += pick(random, "a", " ", ":", "\n", "三", "🪵", "data: ")
			}
			text += pick(random, "", ": comment"+end, "retry: 5"+end, ":"+end+end)
			text += "event:" + event.name + end
			if event.id != "" {
				text += "id: " + event.id + end
			}
			for line := range strings.SplitSeq(event.data, "\n") {
				text += "data: " + line + end
			}
			events, ends = append(events, event), append(ends, len(text)+1)
			text += end
		}
		for _, cut := range []int{len(text), random.IntN(len(text))} {
			var want []plain
			for i, event := range events {
				if ends[i] <= cut {
					want = append(want, event)
				}
			}
			got, err := readAll(pieces{strings.NewReader(text[:cut]), random}, 1000)
			if err != io.EOF || !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d: %q gave %q and %v, want %q", seed, text[:cut], got, err, want)
			}
		}
	}
}

func TestABlockMayHaveOnlyAnID(t *testing.T) {
	got, _ := readAll(strings.NewReader("\uFEFFid: 0\n\nevent: alone\n\ndata\n\n"), 100)
	if want := []plain{{id: "0"}, {}}; !reflect.DeepEqual(got, want) {
		t.Fatalf("got %q", got)
	}
}

func TestAnEventHasALimit(t *testing.T) {
	for _, text := range []string{strings.Repeat("x", 200), strings.Repeat("data: x\n", 200)} {
		if _, err := readAll(strings.NewReader(text), 100); err != ErrTooLarge {
			t.Errorf("got %v", err)
		}
	}
}
