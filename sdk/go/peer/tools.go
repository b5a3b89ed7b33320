package peer

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"tenon"
	"tenon/internal/frame"
)

// A Tool is one that the program serves.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// InputSchema is a JSON Schema, which the host checks the arguments against.
	InputSchema json.RawMessage `json:"input_schema,omitempty"`
	ReadOnly    bool            `json:"read_only"`
	Idempotent  bool            `json:"idempotent"`
	Handler     Handler         `json:"-"`
}

// A Handler runs one call, in a goroutine of its own. Its context ends when the host cancels. The
// caller is told an error's text, and a panic fails only that call.
type Handler func(ctx context.Context, arguments json.RawMessage) (result any, err error)

// A Reply is a result with content beside it, which a handler may give.
type Reply struct {
	Result  any             `json:"result"`
	Content []tenon.Content `json:"content,omitempty"`
}

// Func makes a handler of a function that takes decoded arguments.
func Func[Arguments, Result any](run func(context.Context, Arguments) (Result, error)) Handler {
	return func(ctx context.Context, raw json.RawMessage) (any, error) {
		var arguments Arguments
		if err := json.Unmarshal(raw, &arguments); err != nil {
			return nil, fmt.Errorf("cannot decode the arguments: %w", err)
		}
		return run(ctx, arguments)
	}
}

// Declare replaces all the tools that the program serves on this connection.
func (c *Conn) Declare(ctx context.Context, tools ...Tool) error {
	handlers := map[string]Handler{}
	for _, tool := range tools {
		if tool.Handler == nil {
			return fmt.Errorf("peer: the tool %q has no handler", tool.Name)
		}
		handlers[tool.Name] = tool.Handler
	}
	c.declaring.Lock()
	defer c.declaring.Unlock()
	// First, since a call may come before the reply does.
	before := c.tools.Swap(&handlers)
	err := c.Call(ctx, "tools.declare", map[string]any{"tools": append([]Tool{}, tools...)}, nil)
	if err != nil {
		c.tools.Store(before)
	}
	return err
}

func (c *Conn) accept(first frame.Frame) error {
	c.mu.Lock()
	_, isTaken := c.calls[first.ID]
	c.mu.Unlock()
	if isTaken || first.ID%2 == 1 {
		return violation("it cannot make a call with the id %d", first.ID)
	}
	k := c.newCall(first.ID)
	go func() {
		status, body := c.serve(k, first.Line)
		if err := k.reply(status, body); err != nil {
			k.end(err)
		}
		k.end(errFinished)
	}()
	return k.take(first)
}

func (c *Conn) serve(k *call, method string) (status int, body []byte) {
	var handler Handler
	if name, ok := strings.CutPrefix(method, "POST tools/"); ok {
		if handlers := c.tools.Load(); handlers != nil {
			handler = (*handlers)[name]
		}
	}
	if handler == nil {
		return http.StatusNotFound, failureBody("this peer does not serve " + method)
	}
	body, err := handler.run(k)
	if err != nil {
		return http.StatusInternalServerError, failureBody(err.Error())
	}
	return http.StatusOK, body
}

func (h Handler) run(k *call) (body []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the tool panicked: %v", cause)
		}
	}()
	arguments, err := readWhole(k)
	if err != nil {
		return nil, err
	}
	result, err := h(k.ctx, arguments)
	if err != nil {
		return nil, err
	}
	switch result.(type) {
	case Reply, *Reply:
		return json.Marshal(result)
	}
	return json.Marshal(Reply{Result: result})
}

func failureBody(message string) []byte {
	// Maps of strings always encode.
	body, _ := json.Marshal(map[string]any{"error": map[string]string{"message": message}})
	return body
}

func (k *call) reply(status int, body []byte) error {
	rest := bytes.NewReader(body)
	first, err := k.conn.pack(frame.Frame{Kind: frame.Reply, ID: k.id, Line: strconv.Itoa(status)}, rest, rest.Size())
	if err == nil {
		err = k.conn.send(k.ctx, first)
	}
	if err != nil || first.Last {
		return err
	}
	return k.stream(rest)
}
