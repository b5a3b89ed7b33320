package peer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"

	"tenon"
	"tenon/internal/frame"
)

// Of a body that is read whole: a tool's arguments, or a reply to [Conn.Call].
const largestJSON = 64 << 20

// RoundTrip makes a Conn an [http.RoundTripper]. Of the URL it reads only the path and the query.
func (c *Conn) RoundTrip(request *http.Request) (*http.Response, error) {
	first := frame.Frame{Kind: frame.Call, Line: request.Method + " " + request.URL.RequestURI()}
	for name, values := range request.Header {
		for _, value := range values {
			first.Fields = append(first.Fields, frame.Field{Name: strings.ToLower(name), Value: value})
		}
	}
	body, size := request.Body, request.ContentLength
	switch {
	case body == nil || body == http.NoBody:
		body, size = http.NoBody, 0
	case size > 0:
		first.Fields = append(first.Fields, frame.Field{Name: "content-length", Value: strconv.FormatInt(size, 10)})
	default:
		size = -1
	}
	response, err := c.exchange(request.Context(), first, body, size)
	if err != nil {
		return nil, err
	}
	response.Request = request
	return response, nil
}

// Call calls any method with JSON, and decodes the reply into result. Both may be nil. Unlike the
// ordinary client, it repeats nothing.
func (c *Conn) Call(ctx context.Context, method string, arguments, result any) error {
	body, err := encodeJSON(arguments)
	if err != nil {
		return err
	}
	first := frame.Frame{Kind: frame.Call, Line: method}
	response, err := c.exchange(ctx, first, io.NopCloser(bytes.NewReader(body)), int64(len(body)))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, err = readWhole(response.Body); err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		var failure struct{ Error *tenon.Error }
		if json.Unmarshal(body, &failure) != nil || failure.Error == nil {
			return &tenon.UnexpectedAnswerError{Status: response.StatusCode, Body: string(body)}
		}
		failure.Error.Status = response.StatusCode
		return failure.Error
	}
	if result == nil || len(body) == 0 {
		return nil
	}
	if err := json.Unmarshal(body, result); err != nil {
		return fmt.Errorf("peer: cannot decode the reply to %s: %w", method, err)
	}
	return nil
}

// Ping returns once the host has answered.
func (c *Conn) Ping(ctx context.Context) error { return c.Call(ctx, "ping", nil, nil) }

// exchange returns at the reply's head, and closes the body when it has no more use for it.
func (c *Conn) exchange(ctx context.Context, first frame.Frame, body io.ReadCloser, size int64) (*http.Response, error) {
	var k *call
	first, err := c.pack(first, body, size)
	if err == nil {
		k, err = c.open(ctx, first)
	}
	if err != nil || first.Last {
		body.Close()
	}
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { k.end(ctx.Err()) })
	context.AfterFunc(k.ctx, func() { stop() })
	if !first.Last {
		go func() {
			defer body.Close()
			if err := k.stream(body); err != nil {
				k.end(err)
			}
		}()
	}
	select {
	case head := <-k.head:
		return k.response(head)
	case <-k.ctx.Done():
	}
	// A reply of one frame also ends the call.
	select {
	case head := <-k.head:
		return k.response(head)
	default:
		return nil, c.failure(k.ctx)
	}
}

// open waits for a place among the open calls, since the host would refuse one more.
func (c *Conn) open(ctx context.Context, first frame.Frame) (*call, error) {
	if err := enqueue(ctx, c, c.places, struct{}{}); err != nil {
		return nil, err
	}
	if err := enqueue(ctx, c, c.opening, struct{}{}); err != nil {
		<-c.places
		return nil, err
	}
	defer func() { <-c.opening }()
	if c.nextID == math.MaxUint32 {
		c.end(&tenon.ConnectionError{Err: errors.New("it has used up the ids of calls")})
	}
	k := c.newCall(c.nextID)
	c.nextID += 2
	first.ID = k.id
	if err := c.send(ctx, first); err != nil {
		k.end(errFinished) // The host has not heard of it.
		return nil, err
	}
	return k, nil
}

func (k *call) response(head frame.Frame) (*http.Response, error) {
	status, err := strconv.Atoi(head.Line)
	if err != nil {
		err = violation("%q is not a status", head.Line)
		k.conn.end(err)
		return nil, k.conn.failure(k.ctx)
	}
	response := &http.Response{
		Status:     head.Line + " " + http.StatusText(status),
		StatusCode: status,
		Header:     http.Header{},
		Body:       k,
	}
	for _, field := range head.Fields {
		response.Header.Add(field.Name, field.Value)
	}
	if response.ContentLength, err = strconv.ParseInt(response.Header.Get("Content-Length"), 10, 64); err != nil {
		response.ContentLength = -1
	}
	return response, nil
}

func readWhole(body io.Reader) ([]byte, error) {
	whole, err := io.ReadAll(io.LimitReader(body, largestJSON+1))
	if len(whole) > largestJSON {
		return nil, fmt.Errorf("peer: a body is over the limit of %d MiB", largestJSON>>20)
	}
	return whole, err
}
