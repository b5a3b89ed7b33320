package tenon

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	// An answer that is read whole can be as large as a thread's log.
	largestAnswer  = 512 << 20
	largestFailure = 1 << 20
)

// A link is the way to one host: each request gets its token, and is repeated where that is safe.
type link struct {
	url               string
	transport         http.RoundTripper
	tokens            *tokens
	retries           int
	patience, silence time.Duration
}

// insist hands a successful answer to take, whose failure counts as the attempt's.
func (l *link) insist(ctx context.Context, request Request, take func(*http.Response) error) error {
	request.Method = cmp.Or(strings.ToUpper(request.Method), http.MethodGet)
	body, err := payloadOf(request)
	if err != nil {
		return err
	}
	refused, failures := "", 0
	for {
		token, err := l.tokens.current(ctx, refused)
		if err != nil {
			return err
		}
		if err = l.attempt(ctx, request, body, token, take); err == nil {
			return nil
		}
		setback := setbackOf(err)
		if setback.status == http.StatusUnauthorized && l.tokens.ask != nil && refused == "" {
			if refused = token; body.size >= 0 {
				continue
			}
			// The body is spent, but the caller's next try should have a new token.
			_, _ = l.tokens.current(ctx, refused)
		}
		isSafe := setback.hadNoEffect || (setback.isPassing && request.isRepeatable())
		pause := setback.pause(failures)
		if !isSafe || body.size < 0 || failures >= l.retries || pause > longestRefusal {
			return err
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
		failures++
	}
}

func (l *link) attempt(ctx context.Context, request Request, body payload, token string, take func(*http.Response) error) error {
	sent, err := l.build(request, token)
	if err != nil {
		return err
	}
	watch := newWatch(ctx, cmp.Or(request.Silence, l.silence))
	if body.size != 0 {
		sent.Body, sent.ContentLength = watch.upload(body.open()), body.size
	}
	// With no http.Client, no redirect takes the token elsewhere.
	response, err := l.transport.RoundTrip(sent.WithContext(watch.ctx))
	if err != nil {
		defer watch.end()
		return watch.explain(err)
	}
	response.Body = watch.download(response.Body)
	if response.StatusCode/100 == 2 {
		return take(response)
	}
	defer response.Body.Close()
	failure, err := io.ReadAll(io.LimitReader(response.Body, largestFailure))
	if err != nil {
		return err
	}
	return errorIn(failure, response.StatusCode, retryAfter(response.Header.Get("Retry-After")))
}

func (l *link) build(request Request, token string) (*http.Request, error) {
	built, err := http.NewRequest(request.Method, l.url+request.Path, nil)
	if err != nil {
		return nil, fmt.Errorf("tenon: %w", err)
	}
	if len(request.Query) > 0 {
		built.URL.RawQuery = strings.TrimPrefix(built.URL.RawQuery+"&"+request.Query.Encode(), "&")
	}
	if request.JSON != nil {
		built.Header.Set("Content-Type", "application/json")
	}
	for name, values := range request.Header {
		built.Header[http.CanonicalHeaderKey(name)] = values
	}
	if token != "" {
		built.Header.Set("Authorization", "Bearer "+token)
	}
	if request.Key != "" {
		built.Header.Set("Idempotency-Key", request.Key)
	}
	return built, nil
}

// decode reads the body, and closes it.
func decode(response *http.Response, result any) error {
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
	if err != nil {
		return err
	}
	if len(body) > largestAnswer {
		return fmt.Errorf("tenon: an answer is over %d MiB: read it with Open", largestAnswer>>20)
	}
	if raw, ok := result.(*[]byte); ok {
		*raw = body
		return nil
	}
	if result == nil || response.StatusCode == http.StatusNoContent {
		return nil
	}
	if !json.Valid(body) {
		return &UnexpectedAnswerError{Status: response.StatusCode, Body: string(body)}
	}
	return unmarshal(body, result)
}

func unmarshal(data []byte, result any) error {
	if err := json.Unmarshal(data, result); err != nil {
		return fmt.Errorf("tenon: cannot decode the answer: %w", err)
	}
	return nil
}
