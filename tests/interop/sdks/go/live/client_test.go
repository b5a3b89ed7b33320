package live

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"tenon"
)

func noise(size int) []byte {
	content := make([]byte, size)
	rand.Read(content)
	return content
}

func readAll(download *tenon.Download, err error) []byte {
	defer must(download, err).Close()
	return must(io.ReadAll(download))
}

func TestALargeFileGoesBothWays(t *testing.T) {
	bothWays(t, func(t *testing.T, workspace *tenon.Workspace) {
		ctx, files, content := t.Context(), workspace.Files, noise(5<<20)
		equal(t, must(files.Put(ctx, "big/a b", bytes.NewReader(content))).Size, 5<<20)
		equal(t, sha256.Sum256(must(files.Get(ctx, "big/a b"))), sha256.Sum256(content))
		part := must(files.Open(ctx, "big/a b", tenon.Range{Start: 70_000, Length: 9}))
		equal(t, part.Size, 5<<20)
		equal(t, readAll(part, nil), content[70_000:70_009])
		equal(t, readAll(files.Open(ctx, "big/a b", tenon.Range{Start: 5<<20 - 3})), content[5<<20-3:])

		ofUnknownSize := io.MultiReader(bytes.NewReader(content[:200_000]))
		equal(t, must(files.Put(ctx, "big/piped", ofUnknownSize)).Size, 200_000)
		equal(t, must(files.Put(ctx, "big/empty", strings.NewReader(""))).Size, 0)
		_, err := files.Put(ctx, "unreadable", iotest.ErrReader(errors.New("a bad disk")))
		equal(t, err.Error(), "tenon: cannot read the body: a bad disk")

		_, err = files.Open(ctx, "big/a b", tenon.Range{Start: 6 << 20})
		equal(t, errors.Is(err, tenon.ErrRangeNotSatisfiable), true)
		_, err = files.Get(ctx, "big")
		equal(t, errors.Is(err, tenon.ErrIsFolder), true)
		_, err = files.List(ctx, "big/a b")
		equal(t, errors.Is(err, tenon.ErrIsFile), true)
		check(files.DeleteAll(ctx, "big"))
		equal(t, slices.ContainsFunc(must(files.List(ctx, "")), func(it tenon.FileEntry) bool { return it.Name == "big" }), false)
	})
}

func TestALargeUploadOutlivesItsToken(t *testing.T) {
	tokens := []string{"stale", adminToken}
	client := must(tenon.New(tenon.Config{URL: hostURL, TokenFunc: func(context.Context) (token string, _ error) {
		token, tokens = tokens[0], tokens[1:]
		return token, nil
	}}))
	equal(t, must(client.Workspace(workspaceName).Files.Put(t.Context(), "late", bytes.NewReader(noise(20<<20)))).Size, 20<<20)
}

func TestAnAgentHasVersions(t *testing.T) {
	bothWays(t, func(t *testing.T, workspace *tenon.Workspace) {
		ctx, agent := t.Context(), workspace.Agent("second")
		definition := must(agent.Create(ctx, tenon.Definition{Model: "scripted"})).Definition
		definition.Instructions = "Be brief."
		equal(t, must(agent.SaveDraft(ctx, definition)).Version, 1)
		equal(t, must(agent.Activate(ctx, 2)).Definition, definition)
		equal(t, must(agent.Compare(ctx, 0, 0)).Changes[0].Field, "instructions")
		equal(t, must(agent.Rollback(ctx)).Version, 1)
		definition.Description = "Brief"
		equal(t, must(agent.Save(ctx, definition)).Version, 3)
		equal(t, len(collect(agent.Versions(ctx))), 3)
		equal(t, len(must(workspace.Agents(ctx))), 2)
		check(agent.Delete(ctx))
		_, err := agent.Get(ctx)
		equal(t, errors.Is(err, tenon.ErrNotFound), true)
	})
}

func TestAProjectHoldsFilesAndThreads(t *testing.T) {
	bothWays(t, func(t *testing.T, workspace *tenon.Workspace) {
		ctx := t.Context()
		project := must(workspace.CreateProject(ctx, "kitchen"))
		equal(t, must(project.Share(ctx, "*")).SharedWith, []string{"*"})
		equal(t, must(project.Share(ctx)).SharedWith, []string{})
		equal(t, must(project.Rename(ctx, "shed")).Name, "shed")
		must(project.Files.Put(ctx, "wood.txt", strings.NewReader("Oak")))
		equal(t, must(workspace.Project("shed").Files.List(ctx, ""))[0].Name, "wood.txt")

		thread := must(workspace.Agent("helper").Start(ctx, tenon.NewThread{Project: project.ID}))
		message := tenon.NewMessage{Text: "Hi", Attachments: []tenon.Attachment{{Name: "a.txt", Data: []byte("Ash")}}}
		events := collect(thread.Chat(ctx, message))
		equal(t, events[len(events)-1].(*tenon.RunEnded).Run.Status, "completed")
		attached := events[0].(*tenon.MessageAdded).Message.Parts[1]
		equal(t, string(must(thread.Blob(ctx, attached.Blob))), "Ash")
		for event, err := range thread.Events(ctx, 1) {
			equal(t, must(event, err).Head(), events[1].Head())
			break
		}
		equal(t, must(thread.Rename(ctx, "Wood")).Title, "Wood")
		equal(t, collect(workspace.Threads(ctx, tenon.ThreadFilter{Project: "shed"}))[0].Title, "Wood")
		equal(t, bytes.Contains(must(thread.Export(ctx)), []byte("run_ended")), true)
		check(thread.Delete(ctx))
		check(project.Delete(ctx))
		equal(t, len(must(workspace.Projects(ctx))), 1)
	})
}

func TestAnEndUsersCallWaitsForApproval(t *testing.T) {
	bothWays(t, func(t *testing.T, workspace *tenon.Workspace) {
		ctx, subject := t.Context(), "go-"+path.Base(t.Name())
		theirs := overHTTP(must(workspace.EndUserToken(ctx, subject, []string{"time_*"}, time.Hour)).Token)
		var refused *tenon.Error
		errors.As(theirs.Tools.Call(ctx, "time_add", object{"duration": "1 day"}, nil), &refused)
		equal(t, refused.Code, tenon.ErrApprovalRequired)
		listed := must(workspace.Approvals.List(ctx))
		equal(t, listed[len(listed)-1].ID, refused.Approval)
		equal(t, must(workspace.Approvals.Get(ctx, refused.Approval)).Tool, "time_add")
		equal(t, must(workspace.Approvals.Deny(ctx, refused.Approval)).Status, "denied")

		for range 3 {
			equal(t, json.Valid(must(theirs.Tools.Invoke(ctx, "time_now", nil, false)).Result), true)
		}
		filter := tenon.CallFilter{Tool: "time_now", Who: "end-user:" + subject, Since: time.Unix(0, 0), PageSize: 2}
		waitUntil(func() bool { return len(collect(workspace.Calls(ctx, filter))) == 3 })
	})
}

func TestAServiceHasMethodsEventsAndDeadLetters(t *testing.T) {
	bothWays(t, func(t *testing.T, workspace *tenon.Workspace) {
		ctx, ledger, topic := t.Context(), workspace.Service("ledger"), "ping."+path.Base(t.Name())
		equal(t, must(workspace.Services(ctx))[0].Name, "ledger")
		publish := object{"publish": []any{topic, object{"needs": "key"}, "members"}}
		check(ledger.Call(ctx, "write", object{"steps": []any{publish}}, nil))
		for event, err := range ledger.Events(ctx, 0, topic) {
			equal(t, string(must(event, err).Data), `{"needs":"key"}`)
			break
		}
		for _, settle := range []func(string) error{
			func(id string) error { return ledger.DeadLetters.Retry(ctx, id) },
			func(id string) error { return ledger.DeadLetters.Discard(ctx, id) },
		} {
			var letters []tenon.DeadLetter
			waitUntil(func() bool { letters = collect(ledger.DeadLetters.List(ctx)); return letters != nil })
			equal(t, letters[0].Name, topic)
			check(settle(letters[0].ID))
		}
	})
}

func TestAServiceTakesUploadsAndGivesDownloads(t *testing.T) {
	bothWays(t, func(t *testing.T, workspace *tenon.Workspace) {
		ctx, ledger, content := t.Context(), workspace.Service("ledger"), noise(300_000)
		answer := must(ledger.Upload(ctx, "image", nil, bytes.NewReader(content)))
		equal(t, string(answer), fmt.Sprintf("%x", sha256.Sum256(content)))
		equal(t, sha256.Sum256(readAll(ledger.Download(ctx, "image", nil, tenon.Range{}))), sha256.Sum256(content))
		// The ledger passes over a range, so the client cuts it out.
		part := readAll(ledger.Download(ctx, "image", nil, tenon.Range{Start: 99_999, Length: 4}))
		equal(t, part, content[99_999:100_003])
		_, err := ledger.Download(ctx, "image", nil, tenon.Range{Start: 300_001})
		equal(t, errors.Is(err, tenon.ErrRangeNotSatisfiable), true)
	})
}

// waitUntil is bounded by the test's own time limit.
func waitUntil(condition func() bool) {
	for !condition() {
		time.Sleep(50 * time.Millisecond)
	}
}
