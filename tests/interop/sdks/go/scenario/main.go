// Scenario takes the steps of ../../README.md.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"tenon"
)

type object = map[string]any

var (
	ctx           = context.Background()
	workspaceName = os.Getenv("TENON_WORKSPACE")
)

func main() {
	client := connect(tenon.Config{Token: os.Getenv("TENON_TOKEN")})
	workspace := client.Workspace(workspaceName)
	identity(client)
	tools(workspace)
	files(workspace.Files)
	first := turn(workspace, "chat", "What time is it in Tokyo?")
	turn(workspace, "approval", "What day is tomorrow?")
	turn(workspace, "resume", "Count to six.")
	turn(workspace, "lost_send", "Only once.")
	troubledCalls(workspace)
	turn(workspace, "cancel", "Go on for ever.")
	paging(workspace, first)
}

func identity(client *tenon.Client) {
	me := must(client.Me(ctx))
	report("me", object{"role": me.Roles[workspaceName], "host_admin": me.HostAdmin})

	asked := 0
	refreshing := connect(tenon.Config{TokenFunc: func(context.Context) (string, error) {
		if asked++; asked == 1 {
			return "stale", nil
		}
		return os.Getenv("TENON_TOKEN"), nil
	}})
	me = must(refreshing.Me(ctx))
	report("refresh", object{"role": me.Roles[workspaceName], "asked": asked})
}

func tools(workspace *tenon.Workspace) {
	var names []string
	for _, tool := range must(workspace.Tools.List(ctx)) {
		if strings.HasPrefix(tool.Name, "time_") {
			names = append(names, tool.Name)
		}
	}
	var converted struct{ Time string }
	noon := object{"time": "2025-03-09T12:00:00Z", "to": "Asia/Tokyo"}
	check(workspace.Tools.Call(ctx, "time_convert", noon, &converted))
	report("tools", object{"names": names, "time": converted.Time})

	reportFailure("not_found", workspace.Tools.Call(ctx, "time_nwo", nil, nil))
	reportFailure("invalid", workspace.Tools.Call(ctx, "time_between", nil, nil))
	reportFailure("tool_failed", workspace.Tools.Call(ctx, "files_read", object{"path": "absent.txt"}, nil))
}

func files(files *tenon.Files) {
	notes := func() []string {
		names := []string{}
		for _, entry := range must(files.List(ctx, "notes")) {
			names = append(names, entry.Name)
		}
		return names
	}
	const path = "notes/50% a+b #1? é&.txt"
	written := must(files.Put(ctx, path, strings.NewReader("héllo")))
	before, text := notes(), string(must(files.Get(ctx, path)))
	check(files.Delete(ctx, path))
	report("files", object{"size": written.Size, "before": before, "text": text, "after": notes()})
}

func turn(workspace *tenon.Workspace, step, text string) *tenon.Thread {
	thread := must(workspace.Agent("helper").Start(ctx, tenon.NewThread{Title: step}))
	var streamed, reply, status string
	stored, results := []string{}, []string{}
	for event, err := range thread.Chat(ctx, tenon.NewMessage{Text: text}) {
		check(err)
		if head := event.Head(); head.ID != 0 {
			stored = append(stored, fmt.Sprint(head.ID, " ", head.Type))
		}
		switch event := event.(type) {
		case *tenon.Delta:
			if streamed += event.Text; step == "cancel" {
				must(thread.Cancel(ctx))
			}
		case *tenon.Reset:
			streamed = ""
		case *tenon.ApprovalRequested:
			admin := connect(tenon.Config{Token: os.Getenv("TENON_ADMIN_TOKEN")})
			must(admin.Workspace(workspaceName).Approvals.Approve(ctx, event.Approval.ID))
		case *tenon.MessageAdded:
			if event.Message.Role == "assistant" {
				reply = event.Message.Text()
			}
			for _, part := range event.Message.Parts {
				if part.Type == "tool_result" {
					results = append(results, part.Name+" "+part.Status)
				}
			}
		case *tenon.RunEnded:
			status = event.Run.Status
		}
	}
	report(step, object{"events": stored, "streamed": streamed, "reply": reply, "results": results, "status": status})
	return thread
}

func troubledCalls(workspace *tenon.Workspace) {
	write := func(word string) error {
		return workspace.Tools.Call(ctx, "files_write", object{"path": word + ".txt", "content": word}, nil)
	}
	read := func(word string) string { return string(must(workspace.Files.Get(ctx, word+".txt"))) }
	var broken *tenon.ConnectionError
	if errors.As(write("once"), &broken) {
		report("broken_call", object{"error": "connection", "text": read("once")})
	}
	check(write("later"))
	report("throttled", object{"text": read("later")})
}

func paging(workspace *tenon.Workspace, thread *tenon.Thread) {
	var titles, roles []string
	for thread, err := range workspace.Threads(ctx, tenon.ThreadFilter{PageSize: 2}) {
		titles = append(titles, must(thread, err).Title)
	}
	for message, err := range thread.Messages(ctx, 2) {
		roles = append(roles, must(message, err).Role)
	}
	report("paging", object{"titles": titles, "roles": roles})
}

func connect(config tenon.Config) *tenon.Client {
	config.URL = os.Getenv("TENON_URL")
	return must(tenon.New(config))
}

func report(step string, facts object) {
	facts["step"] = step
	check(json.NewEncoder(os.Stdout).Encode(facts))
}

func reportFailure(step string, err error) {
	var failure *tenon.Error
	if !errors.As(err, &failure) {
		log.Fatalf("%s: got %v", step, err)
	}
	facts := object{"code": failure.Code, "status": failure.Status, "reason": nil}
	if failure.Reason != "" {
		facts["reason"] = failure.Reason
	}
	report(step, facts)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
