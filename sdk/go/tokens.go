package tenon

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// tokens holds the token that requests carry.
type tokens struct {
	ask   func(context.Context) (string, error)
	lock  chan struct{} // Not a mutex, so that a context can end the wait.
	token string
}

func newTokens(token string, ask func(context.Context) (string, error)) (*tokens, error) {
	if token != "" && ask != nil {
		return nil, errors.New("tenon: give Token or TokenFunc, and not both")
	}
	t := &tokens{ask: ask, lock: make(chan struct{}, 1)}
	if token == "" {
		return t, nil
	}
	return t, t.set(token)
}

// current gives one new token to all the requests that were refused together.
func (t *tokens) current(ctx context.Context, refused string) (string, error) {
	if t.ask == nil {
		return t.token, nil
	}
	select {
	case t.lock <- struct{}{}:
		defer func() { <-t.lock }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if t.token != "" && t.token != refused {
		return t.token, nil
	}
	token, err := t.ask(ctx)
	if err != nil {
		return "", fmt.Errorf("tenon: cannot get a token: %w", err)
	}
	err = t.set(token)
	return t.token, err
}

func (t *tokens) set(token string) error {
	token = strings.TrimSpace(token)
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return errors.New("tenon: a token is one line of ASCII text")
	}
	t.token = token
	return nil
}
