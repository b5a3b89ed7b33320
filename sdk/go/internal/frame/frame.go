// Package frame is the codec of the peer protocol's messages.
package frame

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A Kind is a frame's first byte. Later hosts add some.
type Kind byte

// The kinds of this version.
const (
	Call Kind = iota + 1
	Reply
	Data
	Cancel
	Credit
	Event
	Note
	Audio
)

// Sizes, in bytes.
const (
	Prefix      = 6
	Largest     = 16384
	LargestHead = 4096
)

// A Field is a header. Its name is in lower case once it is decoded.
type Field struct{ Name, Value string }

// A Frame is one message.
type Frame struct {
	Kind Kind
	// Last ends the sender's body.
	Last bool
	// ID is a call's, or a sound's sequence number.
	ID uint32
	// Line and Fields are the head, of the kinds that have one.
	Line   string
	Fields []Field
	Body   []byte
	Credit uint32
}

func (k Kind) hasHead() bool { return k == Call || k == Reply || k == Event || k == Note }

// Encode refuses a frame that the host would end the connection for, or would read otherwise.
func (f Frame) Encode() ([]byte, error) {
	var flags byte
	if f.Last {
		flags = 1
	}
	message := binary.BigEndian.AppendUint32([]byte{byte(f.Kind), flags}, f.ID)
	if f.Kind == Credit {
		return binary.BigEndian.AppendUint32(message, f.Credit), nil
	}
	if f.Kind.hasHead() {
		head, err := f.head()
		if err != nil {
			return nil, err
		}
		message = append(binary.BigEndian.AppendUint16(message, uint16(len(head))), head...)
	}
	if size := len(message) + len(f.Body); size > Largest {
		return nil, fmt.Errorf("a frame of %d bytes is over the limit of %d", size, Largest)
	}
	return append(message, f.Body...), nil
}

func (f Frame) head() (string, error) {
	if f.Line == "" || strings.ContainsAny(f.Line, "\r\n") {
		return "", fmt.Errorf("%q is not one line of text", f.Line)
	}
	head := f.Line
	for _, field := range f.Fields {
		if field.Name == "" || strings.ContainsAny(field.Name, ":\r\n") || strings.ContainsAny(field.Value, "\r\n") {
			return "", fmt.Errorf("the field %q does not fit on one line as name: value", field.Name)
		}
		head += "\n" + field.Name + ": " + field.Value
	}
	if len(head) > LargestHead {
		return "", fmt.Errorf("a head of %d bytes is over the limit of %d", len(head), LargestHead)
	}
	if !utf8.ValidString(head) {
		return "", errors.New("a head is not UTF-8")
	}
	return head, nil
}

// Decode gives a frame whose body is a part of the message.
func Decode(message []byte) (Frame, error) {
	if len(message) < Prefix || len(message) > Largest {
		return Frame{}, fmt.Errorf("a frame has %d bytes, and not %d to %d", len(message), Prefix, Largest)
	}
	f := Frame{Kind: Kind(message[0]), Last: message[1]&1 == 1, ID: binary.BigEndian.Uint32(message[2:])}
	rest := message[Prefix:]
	switch {
	case f.Kind == Credit:
		if len(rest) < 4 {
			return Frame{}, errors.New("a credit has fewer than 4 bytes")
		}
		f.Credit = binary.BigEndian.Uint32(rest)
	case f.Kind.hasHead():
		if len(rest) < 2 || len(rest)-2 < int(binary.BigEndian.Uint16(rest)) {
			return Frame{}, errors.New("a frame ends within its head")
		}
		end := 2 + int(binary.BigEndian.Uint16(rest))
		f.Body = rest[end:]
		if err := f.parseHead(string(rest[2:end])); err != nil {
			return Frame{}, err
		}
	default:
		f.Body = rest
	}
	return f, nil
}

func (f *Frame) parseHead(head string) error {
	if !utf8.ValidString(head) {
		return errors.New("a head is not UTF-8")
	}
	line, fields, _ := strings.Cut(head, "\n")
	if f.Line = strings.TrimSpace(line); f.Line == "" {
		return errors.New("a head is empty")
	}
	for field := range strings.Lines(fields) {
		name, value, ok := strings.Cut(field, ":")
		if !ok {
			return errors.New("a field has no colon")
		}
		f.Fields = append(f.Fields, Field{strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)})
	}
	return nil
}
