package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tenon"
)

// serve gives a workspace on a server that is told each request's number, from 1.
func serve(t *testing.T, config tenon.Config, answer func(int32, http.ResponseWriter, *http.Request)) (*tenon.Workspace, *atomic.Int32) {
	var count atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer(count.Add(1), w, r)
	}))
	t.Cleanup(server.Close)
	config.URL = server.URL
	client, err := tenon.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return client.Workspace("w"), &count
}

func refuse(w http.ResponseWriter, status int, code tenon.Code) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error": {"code": %q, "message": "no", "hint": null}}`, code)
}

func TestOnlyWhatIsSafeIsRepeated(t *testing.T) {
	for name, c := range map[string]struct {
		request    tenon.Request
		status     int
		retryAfter string
		want       int32
	}{
		"a GET":                     {tenon.Request{}, 503, "", 2},
		"a GET, after a fault":      {tenon.Request{}, 500, "", 1},
		"a redirect":                {tenon.Request{}, 307, "", 1},
		"a long refusal":            {tenon.Request{}, 429, "61", 1},
		"a POST":                    {tenon.Request{Method: "POST"}, 503, "0", 1},
		"a POST with a key":         {tenon.Request{Method: "POST", Key: "k"}, 503, "", 2},
		"a POST, told to wait":      {tenon.Request{Method: "POST"}, 429, "0", 2},
		"a POST, told a date":       {tenon.Request{Method: "POST"}, 429, "Sun, 06 Nov 1994 08:49:37 GMT", 2},
		"a POST, not told to wait":  {tenon.Request{Method: "POST"}, 429, "", 1},
		"a body that can be reread": {tenon.Request{Method: "PUT", Body: strings.NewReader("oak")}, 429, "0", 2},
		"a body that cannot":        {tenon.Request{Method: "PUT", Body: io.MultiReader(strings.NewReader("oak"))}, 429, "0", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			workspace, count := serve(t, tenon.Config{Retries: 1}, func(_ int32, w http.ResponseWriter, r *http.Request) {
				if body, _ := io.ReadAll(r.Body); r.Method == "PUT" && string(body) != "oak" {
					t.Errorf("the body is %q", body)
				}
				w.Header().Set("Retry-After", c.retryAfter)
				w.Header().Set("Location", "/elsewhere")
				refuse(w, c.status, tenon.ErrUnavailable)
			})
			if err := workspace.Do(t.Context(), c.request, nil); !errors.Is(err, tenon.ErrUnavailable) || count.Load() != c.want {
				t.Errorf("got %v after %d requests", err, count.Load())
			}
		})
	}
}

func TestRequestsThatAreRefusedTogetherShareOneToken(t *testing.T) {
	var asked atomic.Int32
	config := tenon.Config{TokenFunc: func(context.Context) (string, error) { return fmt.Sprint(asked.Add(1)), nil }}
	workspace, _ := serve(t, config, func(_ int32, w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer 2" {
			refuse(w, 401, tenon.ErrUnauthorized)
		}
	})
	var all sync.WaitGroup
	for range 8 {
		all.Add(1)
		go func() {
			defer all.Done()
			if err := workspace.Do(t.Context(), tenon.Request{}, nil); err != nil {
				t.Error(err)
			}
		}()
	}
	if all.Wait(); asked.Load() != 2 {
		t.Errorf("it asked %d times", asked.Load())
	}
}

func TestBadInputSendsNothing(t *testing.T) {
	workspace, count := serve(t, tenon.Config{}, func(int32, http.ResponseWriter, *http.Request) {})
	for _, err := range []error{
		workspace.Thread("").Delete(t.Context()),
		workspace.Files.Delete(t.Context(), "a/../b"),
		workspace.Project("").Files.Delete(t.Context(), "a"),
	} {
		if !errors.Is(err, tenon.ErrInvalidName) || count.Load() != 0 {
			t.Errorf("got %v", err)
		}
	}
	for _, config := range []tenon.Config{{URL: "host:1"}, {URL: "http://a:secret@host"}, {URL: "http://host", Token: "a\nsecret"}} {
		if _, err := tenon.New(config); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%v gave %v", config, err)
		}
	}
}

func TestAProxysPageIsNotTakenForTheHosts(t *testing.T) {
	workspace, _ := serve(t, tenon.Config{}, func(_ int32, w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html>")
	})
	var unexpected *tenon.UnexpectedAnswerError
	if _, err := workspace.Agents(t.Context()); !errors.As(err, &unexpected) {
		t.Errorf("got %v", err)
	}
	for _, err := range workspace.Thread("t").Events(t.Context(), 0) {
		if !errors.As(err, &unexpected) {
			t.Errorf("got %v", err)
		}
	}
}

func TestSilenceEndsARequest(t *testing.T) {
	config := tenon.Config{Retries: -1, Silence: 50 * time.Millisecond}
	workspace, _ := serve(t, config, func(_ int32, w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	var broken *tenon.ConnectionError
	if _, err := workspace.Agents(t.Context()); !errors.As(err, &broken) || !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestAStreamResumesUntilTheHostEndsIt(t *testing.T) {
	workspace, _ := serve(t, tenon.Config{}, func(n int32, w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		if got, want := r.Header.Get("Last-Event-ID"), []string{"", "4", "5"}[n-1]; got != want {
			t.Errorf("connection %d resumed at %q", n, got)
		}
		fmt.Fprint(w, []string{
			"id: 4\n\nid: 5\ndata: {\"id\"",
			"id: 5\ndata: {\"id\": 5}\n\nevent: error\ndata: {\"error\": {\"code\": \"unauthorized\"}}\n\n",
			"event: error\ndata: {\"error\": {\"code\": \"forbidden\"}}\n\n",
		}[n-1])
	})
	var got []any
	for event, err := range workspace.Service("s").Events(t.Context(), tenon.FromNow, "") {
		got = append(got, event.ID, errors.Is(err, tenon.ErrForbidden))
	}
	if fmt.Sprint(got) != "[5 false 0 true]" {
		t.Errorf("got %v", got)
	}
}

func TestAStreamsPatienceEnds(t *testing.T) {
	workspace, _ := serve(t, tenon.Config{Patience: time.Nanosecond}, func(_ int32, w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "event: later\ndata: {\"message\": 1}\n\n")
	})
	var got []string
	for event, err := range workspace.Thread("t").Events(t.Context(), 0) {
		got = append(got, fmt.Sprintf("%T %T", event, err))
	}
	if fmt.Sprint(got) != "[*tenon.UnknownEvent <nil> <nil> *tenon.ConnectionError]" {
		t.Errorf("got %v", got)
	}
}

func TestAnAnswerThatIsReadWholeHasALimit(t *testing.T) {
	workspace, count := serve(t, tenon.Config{Retries: 1}, func(_ int32, w http.ResponseWriter, _ *http.Request) {
		piece := make([]byte, 1<<20)
		for range 512 {
			w.Write(piece)
		}
		w.Write(piece[:1])
	})
	err := workspace.Do(t.Context(), tenon.Request{}, new([]byte))
	if err == nil || !strings.Contains(err.Error(), "over 512 MiB") || count.Load() != 1 {
		t.Errorf("got %v after %d requests", err, count.Load())
	}
}
