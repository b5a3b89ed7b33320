package live

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"tenon"
	"tenon/peer"
)

func newKey() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(noise(32)) }

func newDevice(t *testing.T) *peer.Conn {
	return must(connect(t, peer.Config{Key: newKey(), Registration: os.Getenv("TENON_REGISTRATION")}))
}

func TestADevicePairsAndIsKnownUntilItIsBlocked(t *testing.T) {
	key, admin := newKey(), overHTTP(adminToken)
	_, err := connect(t, peer.Config{Key: key})
	equal(t, errors.Is(err, tenon.ErrUnauthorized), true)

	first := must(connect(t, peer.Config{Key: key, Name: "lamp", OnPairing: func(code string, _ time.Duration) {
		approval := tenon.Request{Method: http.MethodPost, Path: "/pairings/" + code, JSON: object{"agent": "helper"}}
		check(admin.Do(t.Context(), approval, nil))
	}}))
	who := "device:" + peer.DeviceID(key.Public().(ed25519.PublicKey))
	equal(t, first.Welcome(), peer.Welcome{Who: who, Name: "lamp", Agent: "helper"})
	first.Close()

	again := must(connect(t, peer.Config{Key: key}))
	equal(t, must(again.Client().Me(t.Context())).Who, who)
	equal(t, errors.Is(again.Call(t.Context(), "POST registrations", nil, nil), tenon.ErrForbidden), true)
	block := tenon.Request{Method: http.MethodPatch, Path: "/devices/lamp", JSON: object{"blocked": true}}
	check(admin.Do(t.Context(), block, nil))
	<-again.Done()
	equal(t, strings.Contains(again.Err().Error(), "blocked"), true)
	equal(t, peer.ShouldReconnect(again.Err()), false)
	equal(t, errors.Is(again.Ping(t.Context()), tenon.ErrClosed), true)
}

func TestMoreCallsThanMayBeOpenWaitTheirTurn(t *testing.T) {
	conn, results := newDevice(t), make(chan error)
	for range 1000 {
		go func() { results <- conn.Ping(t.Context()) }()
	}
	for range 1000 {
		check(<-results)
	}
}

func TestSmallFramesCarryAFileAndDownloadsThatAreLeftFreeTheirPlaces(t *testing.T) {
	ctx, content := t.Context(), noise(300_000)
	files := must(connect(t, peer.Config{Token: adminToken, Frame: 512, Window: 512})).Workspace().Files
	must(files.Put(ctx, "small", bytes.NewReader(content)))
	for range 70 {
		download := must(files.Open(ctx, "small", tenon.Range{}))
		must(io.CopyN(io.Discard, download, 1))
		download.Close()
	}
	equal(t, bytes.Equal(must(files.Get(ctx, "small")), content), true)
	check(files.Delete(ctx, "small"))
}

func TestAnAgentCallsTheToolOfADevice(t *testing.T) {
	ctx, conn, volumes := t.Context(), newDevice(t), make(chan int, 1)
	check(conn.Declare(ctx, peer.Tool{
		Name:        "set_volume",
		Description: "Sets the speaker's volume.",
		InputSchema: []byte(`{"type": "object", "properties": {"percent": {"type": "integer"}}}`),
		Handler: peer.Func(func(_ context.Context, wanted struct{ Percent int }) (string, error) {
			volumes <- wanted.Percent
			return "quieter", nil
		}),
	}))
	thread := must(conn.Workspace().Agent("helper").Start(ctx, tenon.NewThread{}))
	collect(thread.Chat(ctx, tenon.NewMessage{Text: "Turn the volume down."}))
	equal(t, collect(thread.Messages(ctx, 0))[1].Parts[0].Text, "quieter")
	equal(t, <-volumes, 30)
}

func TestAToolTakesLargeBodiesFailsAndIsCancelled(t *testing.T) {
	ctx, conn := t.Context(), must(connect(t, peer.Config{Token: adminToken}))
	started, stopped := make(chan object), make(chan struct{})
	tool := func(name string, run func(context.Context, object) (any, error)) peer.Tool {
		return peer.Tool{Name: name, Description: "For a test.", Handler: peer.Func(run)}
	}
	check(conn.Declare(ctx,
		tool("echo", func(_ context.Context, arguments object) (any, error) {
			return peer.Reply{Result: arguments, Content: []tenon.Content{{Type: "text", Text: "beside"}}}, nil
		}),
		tool("panic", func(context.Context, object) (any, error) { panic("stuck") }),
		tool("note", func(_ context.Context, arguments object) (any, error) { started <- arguments; return nil, nil }),
		tool("wait", func(ctx context.Context, _ object) (any, error) {
			started <- nil
			<-ctx.Done()
			close(stopped)
			return nil, ctx.Err()
		}),
	))
	tools, long := conn.Workspace().Tools, strings.Repeat("é", 150_000)
	echoed := must(tools.Invoke(ctx, "page_echo", object{"a": long}, false))
	equal(t, string(echoed.Result) == `{"a":"`+long+`"}`, true)
	equal(t, echoed.Content[0].Text, "beside")

	err := tools.Call(ctx, "page_panic", nil, nil)
	equal(t, errors.Is(err, tenon.ErrToolFailed) && strings.Contains(err.Error(), "stuck"), true)

	check(conn.Note(ctx, "POST tools/page_note", object{"volts": 3.7}))
	equal(t, <-started, object{"volts": 3.7})

	waiting, cancel := context.WithCancel(ctx)
	go func() { <-started; cancel() }()
	equal(t, tools.Call(waiting, "page_wait", nil, nil), context.Canceled)
	select {
	case <-stopped:
	case <-conn.Done():
	}
	check(conn.Ping(ctx))
}

func TestADeviceSpeaksAndIsAnswered(t *testing.T) {
	ctx, conn := t.Context(), newDevice(t)
	voice := must(conn.StartVoice(ctx, peer.VoiceConfig{Codec: peer.PCM, Rate: 24000}))
	check(voice.Press(ctx))
	for range 25 {
		check(voice.Send(ctx, noise(960)))
	}
	check(voice.Release(ctx))
	var captions []string
	heard := 0
	for event := range conn.Events() {
		switch event := event.(type) {
		case peer.Caption:
			captions = append(captions, event.Role+": "+event.Text)
		case peer.Audio:
			heard += len(event.Sound)
		case peer.VoiceFailed:
			t.Fatal(event.Error)
		}
		if event, ok := event.(peer.VoiceState); ok && event.State == "idle" && captions != nil {
			break
		}
	}
	equal(t, captions, []string{"user: Only once.", "assistant: You said: Only once."})
	equal(t, heard, 9600)
	check(voice.Interrupt(ctx))
	check(voice.Stop(ctx))
	equal(t, len(collect(voice.Thread.Messages(ctx, 0))), 2)
}
