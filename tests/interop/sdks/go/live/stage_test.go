// Package live tests the Go client against the real host, which ../../live.py sets up.
package live

import (
	"iter"
	"os"
	"reflect"
	"testing"

	"tenon"
	"tenon/peer"
)

type object = map[string]any

var (
	hostURL       = os.Getenv("TENON_URL")
	workspaceName = os.Getenv("TENON_WORKSPACE")
	adminToken    = os.Getenv("TENON_ADMIN_TOKEN")
)

func overHTTP(token string) *tenon.Workspace {
	return must(tenon.New(tenon.Config{URL: hostURL, Token: token})).Workspace(workspaceName)
}

func connect(t *testing.T, config peer.Config) (*peer.Conn, error) {
	config.Workspace = workspaceName
	socket := must(dial(t.Context(), hostURL+"/v1/workspaces/"+workspaceName+"/peers/websocket"))
	conn, err := peer.Connect(t.Context(), socket, config)
	if err == nil {
		t.Cleanup(func() { conn.Close() })
	}
	return conn, err
}

// bothWays runs a test over HTTP, and over a peer's connection.
func bothWays(t *testing.T, test func(*testing.T, *tenon.Workspace)) {
	t.Run("http", func(t *testing.T) { test(t, overHTTP(adminToken)) })
	t.Run("peer", func(t *testing.T) { test(t, must(connect(t, peer.Config{Token: adminToken})).Workspace()) })
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func collect[T any](items iter.Seq2[T, error]) (all []T) {
	for item, err := range items {
		all = append(all, must(item, err))
	}
	return all
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
