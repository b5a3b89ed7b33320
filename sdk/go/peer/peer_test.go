package peer_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"os"
	"reflect"
	"testing"

	"tenon"
	"tenon/internal/frame"
	"tenon/peer"
)

// A pipe is a channel whose other end is the test, as the host.
type pipe struct {
	t            *testing.T
	toPeer, sent chan []byte
	closed       chan struct{}
}

func newPipe(t *testing.T) pipe {
	return pipe{t, make(chan []byte, 4096), make(chan []byte, 4096), make(chan struct{})}
}

func (p pipe) Send(message []byte) error { p.sent <- message; return nil }
func (p pipe) Close() error              { close(p.closed); return nil }

func (p pipe) Receive() ([]byte, error) {
	select {
	case message := <-p.toPeer:
		return message, nil
	case <-p.closed:
		return nil, io.EOF
	}
}

func (p pipe) say(f frame.Frame) {
	message, _ := f.Encode()
	p.toPeer <- message
}

func (p pipe) emit(name, data string) {
	p.say(frame.Frame{Kind: frame.Event, Line: name, Body: []byte(data)})
}

func (p pipe) expect(kind frame.Kind) frame.Frame {
	p.t.Helper()
	f, err := frame.Decode(<-p.sent)
	if err != nil || f.Kind != kind {
		p.t.Fatalf("got %v and %v, want the kind %d", f, err, kind)
	}
	return f
}

func connect(t *testing.T, config peer.Config) (conn *peer.Conn, host pipe, hello map[string]any) {
	host = newPipe(t)
	host.emit("challenge", `{"nonce": "000102030405060708090a0b0c0d0e0f"}`)
	host.emit("welcome", `{"who": "me", "agent": null}`)
	config.Workspace = "default"
	conn, err := peer.Connect(t.Context(), host, config)
	if err != nil || json.Unmarshal(host.expect(frame.Event).Body, &hello) != nil {
		t.Fatal("no greeting:", err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn, host, hello
}

func inBackground(run func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- run() }()
	return done
}

func TestSignaturesAreThoseOfTheVectors(t *testing.T) {
	var vectors struct {
		Signature struct{ Seed, Key, ID, Signature string }
		WebRTC    struct{ Offer, Answer, Signature string } `json:"webrtc_signature"`
	}
	document, err := os.ReadFile("../../../docs/peer-vectors.json")
	if err != nil || json.Unmarshal(document, &vectors) != nil {
		t.Fatal("cannot read the vectors:", err)
	}
	seed, _ := hex.DecodeString(vectors.Signature.Seed)
	key := ed25519.NewKeyFromSeed(seed)
	if id := peer.DeviceID(key.Public().(ed25519.PublicKey)); id != vectors.Signature.ID {
		t.Errorf("the id is %s", id)
	}
	for binding, want := range map[peer.Binding]string{
		"": vectors.Signature.Signature,
		peer.WebRTC([]byte(vectors.WebRTC.Offer), []byte(vectors.WebRTC.Answer)): vectors.WebRTC.Signature,
	} {
		_, _, hello := connect(t, peer.Config{Key: key, Binding: binding})
		if hello["key"] != vectors.Signature.Key || hello["signature"] != want {
			t.Errorf("with %q, the hello is %v", binding, hello)
		}
	}
}

func TestABodyWaitsForCreditAndHoldsUpNoOtherCall(t *testing.T) {
	conn, host, _ := connect(t, peer.Config{})
	done := inBackground(func() error {
		_, err := conn.Workspace().Files.Put(t.Context(), "a b", bytes.NewReader(make([]byte, 65536+5)))
		return err
	})
	if call := host.expect(frame.Call); call.Line != "PUT /v1/workspaces/default/files/a%20b" {
		t.Errorf("the call is %v", call)
	}
	for got := 0; got != 65536; {
		got += len(host.expect(frame.Data).Body)
	}
	pinged := inBackground(func() error { return conn.Ping(t.Context()) })
	host.say(frame.Frame{Kind: frame.Reply, ID: host.expect(frame.Call).ID, Last: true, Line: "200"})
	host.say(frame.Frame{Kind: frame.Credit, ID: 1, Credit: 5})
	if rest, end := host.expect(frame.Data), host.expect(frame.Data); len(rest.Body) != 5 || !end.Last {
		t.Errorf("the rest is %v and %v", rest, end)
	}
	host.say(frame.Frame{Kind: frame.Reply, ID: 1, Last: true, Line: "200", Body: []byte("{}")})
	if err := errors.Join(<-done, <-pinged); err != nil {
		t.Error(err)
	}
}

func TestACancelledCallTellsTheHostAndItsLateReplyIsPassedOver(t *testing.T) {
	conn, host, _ := connect(t, peer.Config{})
	ctx, cancel := context.WithCancel(t.Context())
	done := inBackground(func() error { return conn.Ping(ctx) })
	id := host.expect(frame.Call).ID
	cancel()
	if err := <-done; err != context.Canceled || host.expect(frame.Cancel).ID != id {
		t.Errorf("got %v", err)
	}
	host.say(frame.Frame{Kind: frame.Reply, ID: id, Last: true, Line: "200"})
	host.emit("later", "{}")
	if event := <-conn.Events(); event == nil {
		t.Error(conn.Err())
	}
}

func TestAHostThatBreaksTheProtocolEndsTheConnection(t *testing.T) {
	for name, f := range map[string]frame.Frame{
		"beyond its credit":     {Kind: frame.Reply, ID: 1, Line: "200", Body: make([]byte, 513)},
		"data before a reply":   {Kind: frame.Data, ID: 1},
		"no status":             {Kind: frame.Reply, ID: 1, Line: "fine"},
		"a call with an odd id": {Kind: frame.Call, ID: 3, Line: "ping"},
	} {
		conn, host, _ := connect(t, peer.Config{Window: 512})
		done := inBackground(func() error { return conn.Ping(t.Context()) })
		host.expect(frame.Call)
		host.say(f)
		if err := <-done; !errors.Is(err, peer.ErrProtocol) || peer.ShouldReconnect(conn.Err()) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAGoodbyeEndsAStreamForGood(t *testing.T) {
	conn, host, _ := connect(t, peer.Config{})
	done := inBackground(func() (err error) {
		for _, err = range conn.Workspace().Thread("t").Events(t.Context(), 0) {
		}
		return err
	})
	host.say(frame.Frame{Kind: frame.Reply, ID: host.expect(frame.Call).ID, Line: "200"})
	host.emit("goodbye", `{"error": {"code": "unavailable", "message": "stopping"}}`)
	if err := <-done; !errors.Is(err, tenon.ErrClosed) || !peer.ShouldReconnect(conn.Err()) {
		t.Errorf("got %v, and %v", err, conn.Err())
	}
	<-host.closed
}

func TestSoundAndNotesTakeTheLossyChannel(t *testing.T) {
	lossy := newPipe(t)
	conn, host, _ := connect(t, peer.Config{Lossy: lossy})
	if err := conn.Note(t.Context(), "POST tools/log", nil); err != nil || lossy.expect(frame.Note).Line != "POST tools/log" {
		t.Error(err)
	}
	lossy.say(frame.Frame{Kind: frame.Audio, ID: 1<<32 - 1, Body: []byte{1}})
	audio := (<-conn.Events()).(peer.Audio)
	host.say(frame.Frame{Kind: 200})
	host.emit("ping", "{}")
	host.emit("voice.hush", `{"sequence": 1}`)
	if hush := (<-conn.Events()).(peer.Hush); !hush.Drops(audio) || hush.Drops(peer.Audio{Sequence: 1}) {
		t.Errorf("%v is wrong about %v", hush, audio)
	}
	host.emit("voice.failed", `{"error": {"code": "unavailable"}}`)
	if got := <-conn.Events(); !reflect.DeepEqual(got, peer.VoiceFailed{Error: &tenon.Error{Code: tenon.ErrUnavailable}}) {
		t.Errorf("got %v", got)
	}
	conn.Close()
	<-lossy.closed
}

func TestTheOldestUnreadEventGivesWay(t *testing.T) {
	conn, host, _ := connect(t, peer.Config{})
	for sequence := range uint32(1024 + 1) {
		host.say(frame.Frame{Kind: frame.Audio, ID: sequence, Body: []byte{0}})
	}
	// Its reply is read after all the sound.
	pinged := inBackground(func() error { return conn.Ping(t.Context()) })
	host.say(frame.Frame{Kind: frame.Reply, ID: host.expect(frame.Call).ID, Last: true, Line: "200"})
	if err := <-pinged; err != nil {
		t.Fatal(err)
	}
	if waiting, first := len(conn.Events()), (<-conn.Events()).(peer.Audio); waiting != 1024 || first.Sequence != 1 {
		t.Errorf("%d wait, from %d", waiting, first.Sequence)
	}
}
