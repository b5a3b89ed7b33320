package peer

import (
	"context"
	"fmt"
	"time"

	"tenon"
	"tenon/internal/frame"
)

// A Codec is how sound is written, in one channel.
type Codec string

const (
	// Opus has one packet in a frame.
	Opus Codec = "opus"
	// PCM has 16 bits a sample, the low byte first.
	PCM Codec = "pcm"
)

// VoiceConfig sets a conversation up. All of it may be left out.
type VoiceConfig struct {
	// Thread is one to go on in. Empty means a new one.
	Thread string `json:"thread,omitempty"`
	// Agent is that of a new thread. Empty means the device's.
	Agent string `json:"agent,omitempty"`
	// Codec is [Opus] if it is empty.
	Codec Codec `json:"codec,omitempty"`
	// Rate is 8000, 12000, 16000, 24000 or 48000, both ways. Zero means 16000.
	Rate int `json:"rate,omitempty"`
	// Detect has the host tell when someone speaks, in place of Press and Release.
	Detect bool `json:"detect,omitempty"`
	// Pause is the quiet that ends what was detected. Zero means 700 ms.
	Pause time.Duration `json:"-"`
}

// A Voice is a spoken conversation. What the agent says comes in [Conn.Events].
type Voice struct {
	Thread *tenon.Thread
	conn   *Conn
}

// StartVoice begins a conversation, and ends the one before.
func (c *Conn) StartVoice(ctx context.Context, config VoiceConfig) (*Voice, error) {
	arguments := struct {
		VoiceConfig
		Pause int64 `json:"pause,omitempty"`
	}{config, config.Pause.Milliseconds()}
	var started struct{ Thread string }
	if err := c.Call(ctx, "voice.start", arguments, &started); err != nil {
		return nil, err
	}
	return &Voice{c.Workspace().Thread(started.Thread), c}, nil
}

// Send sends up to 120 ms of sound, as the next frame.
func (v *Voice) Send(ctx context.Context, sound []byte) error {
	message, err := frame.Frame{Kind: frame.Audio, ID: v.conn.sequence.Add(1), Body: sound}.Encode()
	if err != nil {
		return fmt.Errorf("peer: %w", err)
	}
	return v.conn.postLossy(ctx, message)
}

// Press begins an utterance, and interrupts the agent.
func (v *Voice) Press(ctx context.Context) error { return v.conn.Emit(ctx, "voice.press", nil) }

// Release ends the utterance.
func (v *Voice) Release(ctx context.Context) error { return v.conn.Emit(ctx, "voice.release", nil) }

// Interrupt stops the agent, with no utterance.
func (v *Voice) Interrupt(ctx context.Context) error { return v.conn.Emit(ctx, "voice.interrupt", nil) }

// Stop ends the conversation.
func (v *Voice) Stop(ctx context.Context) error { return v.conn.Call(ctx, "voice.stop", nil, nil) }
