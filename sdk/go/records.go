package tenon

import (
	"context"
	"iter"
	"slices"
	"time"
)

// A CallFilter chooses among the records of calls. Its zero value takes all.
type CallFilter struct {
	// Tool is a glob pattern.
	Tool string
	Who  string
	// Outcome may be "failed", for all but "ok".
	Outcome      string
	Host         string
	Denied       bool
	Since, Until time.Time
	PageSize     int
}

// A CallRecord is what the host has kept of a call.
type CallRecord struct {
	ID           int64     `json:"id"`
	At           time.Time `json:"at"`
	Who          string    `json:"who"`
	Tool         string    `json:"tool"`
	Via          string    `json:"via"`
	Outcome      string    `json:"outcome"`
	Error        string    `json:"error"`
	Microseconds int64     `json:"duration_us"`
	PeakMemory   int64     `json:"peak_memory"`
	Hosts        []string  `json:"hosts"`
	Denials      []string  `json:"denials"`
	Logs         []LogLine `json:"logs"`
}

// Calls gives the newest records first: all for an admin, and for others their own.
func (w *Workspace) Calls(ctx context.Context, filter CallFilter) iter.Seq2[CallRecord, error] {
	return pages(func(before int64) ([]CallRecord, int64, error) {
		wanted := query(
			"name", filter.Tool, "who", filter.Who, "outcome", filter.Outcome, "host", filter.Host,
			"denied", filter.Denied, "since", timestamp(filter.Since), "until", timestamp(filter.Until),
			"before", before, "limit", filter.PageSize,
		)
		var page struct {
			Entries []CallRecord
			Older   int64
		}
		err := w.Do(ctx, Request{Path: "/calls", Query: wanted}, &page)
		slices.Reverse(page.Entries)
		return page.Entries, page.Older, err
	})
}

func timestamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Format(time.RFC3339Nano)
}
