package live

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"sync"
)

const (
	final    = 0x80
	masked   = 0x80
	opBinary = 2
	opClose  = 8
	opPing   = 9
	opPong   = 10
)

// A webSocket is as much of RFC 6455 as the host needs: whole messages, of under 64 KiB.
type webSocket struct {
	io.ReadWriteCloser
	reader  *bufio.Reader
	writing sync.Mutex // Receive writes too, to answer a ping.
}

func dial(ctx context.Context, url string) (*webSocket, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Connection", "Upgrade")
	request.Header.Set("Upgrade", "websocket")
	request.Header.Set("Sec-WebSocket-Version", "13")
	request.Header.Set("Sec-WebSocket-Key", base64.StdEncoding.EncodeToString([]byte(rand.Text()[:16])))
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	stream, ok := response.Body.(io.ReadWriteCloser)
	if !ok {
		response.Body.Close()
		return nil, fmt.Errorf("no WebSocket: %s", response.Status)
	}
	return &webSocket{ReadWriteCloser: stream, reader: bufio.NewReader(stream)}, nil
}

func (w *webSocket) Send(message []byte) error { return w.send(opBinary, message) }

func (w *webSocket) send(opcode byte, payload []byte) error {
	frame := []byte{final | opcode, masked | byte(min(len(payload), 126))}
	if len(payload) >= 126 {
		frame = binary.BigEndian.AppendUint16(frame, uint16(len(payload)))
	}
	var mask [4]byte
	rand.Read(mask[:])
	frame = append(frame, mask[:]...)
	for i, b := range payload {
		frame = append(frame, b^mask[i%4])
	}
	w.writing.Lock()
	defer w.writing.Unlock()
	_, err := w.Write(frame)
	return err
}

func (w *webSocket) Receive() ([]byte, error) {
	for {
		var head [2]byte
		if _, err := io.ReadFull(w.reader, head[:]); err != nil {
			return nil, err
		}
		size := uint16(head[1])
		if head[0]&final == 0 || size > 126 {
			return nil, fmt.Errorf("a frame that begins with %x is not supported", head)
		}
		if size == 126 {
			if err := binary.Read(w.reader, binary.BigEndian, &size); err != nil {
				return nil, err
			}
		}
		payload := make([]byte, size)
		if _, err := io.ReadFull(w.reader, payload); err != nil {
			return nil, err
		}
		switch head[0] &^ final {
		case opBinary:
			return payload, nil
		case opClose:
			return nil, io.EOF
		case opPing:
			if err := w.send(opPong, payload); err != nil {
				return nil, err
			}
		}
	}
}
