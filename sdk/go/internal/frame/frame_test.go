package frame

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

type vector struct {
	Why, Hex string
	Frame    struct {
		Kind, Body, Sound   string
		ID, Sequence, Bytes uint32
		Last                bool
		Head                struct {
			Line   string
			Fields [][2]string
		}
	}
}

func (v vector) message() []byte {
	message, _ := hex.DecodeString(v.Hex)
	return message
}

func (v vector) frame() Frame {
	kinds := []string{"other", "call", "reply", "data", "cancel", "credit", "event", "note", "audio"}
	said := v.Frame
	sound, _ := hex.DecodeString(said.Sound)
	f := Frame{
		Kind: Kind(slices.Index(kinds, said.Kind)), Last: said.Last, ID: said.ID + said.Sequence,
		Line: said.Head.Line, Body: append(sound, said.Body...), Credit: said.Bytes,
	}
	for _, field := range said.Head.Fields {
		f.Fields = append(f.Fields, Field{field[0], field[1]})
	}
	return f
}

func same(a, b Frame) bool { return fmt.Sprint(a) == fmt.Sprint(b) }

func TestVectors(t *testing.T) {
	var vectors struct{ Frames, Tolerated, Malformed []vector }
	document, err := os.ReadFile("../../../../docs/peer-vectors.json")
	if err != nil || json.Unmarshal(document, &vectors) != nil || len(vectors.Frames) == 0 {
		t.Fatal("cannot read the vectors:", err)
	}
	for _, v := range vectors.Frames {
		if got, err := v.frame().Encode(); !bytes.Equal(got, v.message()) {
			t.Errorf("encoded %x and %v, want %s", got, err, v.Hex)
		}
	}
	for _, v := range slices.Concat(vectors.Frames, vectors.Tolerated) {
		got, err := Decode(v.message())
		if got.Kind > Audio {
			got = Frame{}
		}
		if err != nil || !same(got, v.frame()) {
			t.Errorf("%s gave %v and %v", v.Hex, got, err)
		}
	}
	for _, v := range vectors.Malformed {
		if _, err := Decode(v.message()); err == nil {
			t.Errorf("%s: no error", v.Why)
		}
	}
}

func randomFrame(random *rand.Rand) Frame {
	word := func() string {
		return strings.Repeat([]string{"a", "é", "三", "x-y"}[random.IntN(4)], 1+random.IntN(30))
	}
	f := Frame{Kind: Kind(1 + random.IntN(8)), Last: random.IntN(2) == 0, ID: random.Uint32()}
	if f.Kind == Credit {
		f.Credit = random.Uint32()
		return f
	}
	for range random.IntN(100) {
		f.Body = append(f.Body, byte(random.Uint32()))
	}
	if f.Kind.hasHead() {
		f.Line = word() + " " + word()
		for range random.IntN(4) {
			f.Fields = append(f.Fields, Field{word(), word() + ":" + word()})
		}
	}
	return f
}

func TestAFrameSurvivesAndADamagedOneDoesNotPanic(t *testing.T) {
	refused := 0
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		want := randomFrame(random)
		message, _ := want.Encode()
		if got, err := Decode(message); err != nil || !same(got, want) {
			t.Fatalf("seed %d: got %v and %v, want %v", seed, got, err, want)
		}
		message[random.IntN(len(message))] = byte(random.Uint32())
		if _, err := Decode(message[:random.IntN(len(message)+1)]); err != nil {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no damaged frame was refused")
	}
}

func TestWhatTheHostWouldMisreadIsNotEncoded(t *testing.T) {
	for name, f := range map[string]Frame{
		"no line":           {Kind: Call},
		"two lines":         {Kind: Call, Line: "ping\nrange: 1"},
		"a field of two":    {Kind: Call, Line: "ping", Fields: []Field{{"a", "b\nc: d"}}},
		"a colon in a name": {Kind: Call, Line: "ping", Fields: []Field{{"a:", "b"}}},
		"a long head":       {Kind: Call, Line: strings.Repeat("a", LargestHead+1)},
		"a long body":       {Kind: Data, Body: make([]byte, Largest)},
	} {
		if _, err := f.Encode(); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
