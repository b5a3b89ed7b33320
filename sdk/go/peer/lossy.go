package peer

import (
	"context"

	"tenon/internal/frame"
)

// A second of sound in frames of 20 ms.
const lossyBacklog = 50

// Note calls a route, such as "POST tools/log_add", with JSON that fits in one frame. It gets no
// reply and may be dropped, which suits readings that the next will replace.
func (c *Conn) Note(ctx context.Context, route string, data any) error {
	message, err := encodeWhole(frame.Note, route, data)
	if err != nil {
		return err
	}
	return c.postLossy(ctx, message)
}

func (c *Conn) postLossy(ctx context.Context, message []byte) error {
	if c.lossyOutbox == nil {
		return c.post(ctx, message)
	}
	return enqueue(ctx, c, c.lossyOutbox, message)
}

// writeLossy falls back on the reliable channel for what the lossy one refuses.
func (c *Conn) writeLossy() {
	for {
		select {
		case <-c.life.Done():
			return
		case message := <-c.lossyOutbox:
			if c.config.Lossy.Send(message) != nil {
				_ = c.post(c.life, message)
			}
		}
	}
}

// readLossy leaves it to the reliable channel to say when and why the connection has ended.
func (c *Conn) readLossy() {
	for {
		message, err := c.config.Lossy.Receive()
		if err != nil {
			return
		}
		if f, err := frame.Decode(message); err == nil && f.Kind == frame.Audio {
			c.events.take(f)
		}
	}
}
