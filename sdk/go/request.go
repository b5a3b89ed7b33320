package tenon

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// A Request is for a route that has no method of its own.
type Request struct {
	// Method is GET if it is empty.
	Method string
	// Path begins with a slash, and is sent as it is, so escape the names in it.
	Path   string
	Query  url.Values
	Header http.Header
	// JSON is encoded as the body.
	JSON any
	// Body stands in for JSON, and is not closed. It can be sent again only if it is a
	// [bytes.Buffer], or can seek and read at an offset, as a file and a [bytes.Reader] can.
	Body io.Reader
	// Key is an Idempotency-Key. It makes the request repeatable, so the route has to honour it.
	Key string
	// Silence stands in for that of the [Config].
	Silence time.Duration
}

func (r Request) isRepeatable() bool {
	return r.Method == http.MethodGet || r.Method == http.MethodHead || r.Key != ""
}

// A payload is a request's body, for each attempt.
type payload struct {
	open func() io.Reader
	size int64 // Negative if it is unknown, and then the body can be read only once.
}

func payloadOf(request Request) (payload, error) {
	body := request.Body
	if request.JSON != nil {
		if body != nil {
			return payload{}, errors.New("tenon: a request has JSON or Body, and not both")
		}
		encoded, err := json.Marshal(request.JSON)
		if err != nil {
			return payload{}, fmt.Errorf("tenon: cannot encode the request: %w", err)
		}
		body = bytes.NewReader(encoded)
	}
	if buffer, ok := body.(*bytes.Buffer); ok {
		body = bytes.NewReader(buffer.Bytes())
	}
	switch file := body.(type) {
	case nil:
		return payload{}, nil
	case interface {
		io.ReaderAt
		io.Seeker
	}:
		start, startErr := file.Seek(0, io.SeekCurrent)
		end, endErr := file.Seek(0, io.SeekEnd)
		// A pipe is a file too, and fails here.
		if startErr == nil && endErr == nil {
			size := max(end-start, 0)
			// Each has its own place, since a transport may still be reading the one before.
			return payload{func() io.Reader { return io.NewSectionReader(file, start, size) }, size}, nil
		}
	}
	return payload{func() io.Reader { return body }, -1}, nil
}
