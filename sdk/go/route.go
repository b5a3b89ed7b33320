package tenon

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"
)

// A route is a path on a host. It keeps a bad name's error until it is used, so handles chain.
type route struct {
	link *link
	path string
	err  error
}

func (r route) child(names ...string) route {
	for _, name := range names {
		// Dots could be resolved on the way, which would lead to another route.
		if r.err == nil && (name == "" || name == "." || name == "..") {
			r.err = fmt.Errorf("tenon: %q %w", name, ErrInvalidName)
		}
		r.path += "/" + url.PathEscape(name)
	}
	return r
}

func (r route) descendant(path string) route {
	return r.child(strings.Split(strings.Trim(path, "/"), "/")...)
}

// Do sends a request to any route beneath this handle. It stores the answer in result: as it is
// in a *[]byte, and otherwise as JSON. A nil result discards it.
func (r route) Do(ctx context.Context, request Request, result any) error {
	return r.exchange(ctx, request, func(response *http.Response) error {
		return decode(response, result)
	})
}

// Open is like Do, and gives a successful answer whose body the caller reads and closes.
func (r route) Open(ctx context.Context, request Request) (opened *http.Response, err error) {
	err = r.exchange(ctx, request, func(response *http.Response) error {
		opened = response
		return nil
	})
	return opened, err
}

func (r route) exchange(ctx context.Context, request Request, take func(*http.Response) error) error {
	if r.err != nil {
		return r.err
	}
	if request.Path != "" && request.Path[0] != '/' {
		return fmt.Errorf("tenon: a path begins with a slash, and %q does not", request.Path)
	}
	request.Path = r.path + request.Path
	return r.link.insist(ctx, request, take)
}

func (r route) delete(ctx context.Context) error {
	return r.Do(ctx, Request{Method: http.MethodDelete}, nil)
}

func ask[T any](ctx context.Context, at route, request Request) (*T, error) {
	var answer T
	if err := at.Do(ctx, request, &answer); err != nil {
		return nil, err
	}
	return &answer, nil
}

// query takes names and values in turn, and leaves out those with a zero value.
func query(pairs ...any) url.Values {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		switch value := pairs[i+1]; value {
		case "", 0, int64(0), false:
		default:
			values.Set(pairs[i].(string), fmt.Sprint(value))
		}
	}
	return values
}

// pages fetches as the loop goes. The zero cursor stands for the start, and for the end.
func pages[T any, Cursor comparable](fetch func(Cursor) ([]T, Cursor, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var cursor, end Cursor
		for {
			items, next, err := fetch(cursor)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if cursor = next; cursor == end {
				return
			}
		}
	}
}
