// Package sse reads server-sent events, as the HTML standard defines them.
package sse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// ErrTooLarge is for an event that passes the reader's limit.
var ErrTooLarge = errors.New("an event of the stream is too large")

// An Event has the fields of one block. Unlike a browser's, it may have only an ID.
type Event struct {
	Name, ID string
	Data     []byte
}

// A Reader gives a stream's events.
type Reader struct {
	source   *bufio.Reader
	limit    int
	line     []byte
	hasBegun bool
	afterCR  bool
}

// NewReader reads events of up to limit bytes.
func NewReader(source io.Reader, limit int) *Reader {
	return &Reader{source: bufio.NewReader(source), limit: limit}
}

// Next gives the source's error at its end, and drops an event that was cut short.
func (r *Reader) Next() (Event, error) {
	var event Event
	for {
		line, err := r.readLine(r.limit - len(event.Data))
		if err != nil {
			return Event{}, err
		}
		if len(line) == 0 {
			if event.Data != nil || event.ID != "" {
				event.Data = bytes.TrimSuffix(event.Data, []byte("\n"))
				return event, nil
			}
			event = Event{}
			continue
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "event":
			event.Name = string(value)
		case "id":
			event.ID = string(value)
		case "data":
			event.Data = append(append(event.Data, value...), '\n')
		}
	}
}

// readLine does not look past a CR, since nothing may follow it for a long time.
func (r *Reader) readLine(room int) ([]byte, error) {
	r.line = r.line[:0]
	for len(r.line) <= room {
		next, err := r.source.ReadByte()
		if err != nil {
			return nil, err
		}
		endsCRLF := r.afterCR && next == '\n'
		r.afterCR = next == '\r'
		switch {
		case endsCRLF:
		case next != '\r' && next != '\n':
			r.line = append(r.line, next)
		case r.hasBegun:
			return r.line, nil
		default:
			r.hasBegun = true
			return bytes.TrimPrefix(r.line, []byte("\uFEFF")), nil
		}
	}
	return nil, ErrTooLarge
}
