package tenon

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// A Code is the kind of an [Error], and a target for [errors.Is]. Later hosts may add some.
type Code string

// The host's codes.
const (
	ErrInvalidArguments    Code = "invalid_arguments"
	ErrInvalidComponent    Code = "invalid_component"
	ErrUnauthorized        Code = "unauthorized"
	ErrForbidden           Code = "forbidden"
	ErrApprovalRequired    Code = "approval_required"
	ErrNotFound            Code = "not_found"
	ErrMethodNotAllowed    Code = "method_not_allowed"
	ErrConflict            Code = "conflict"
	ErrTooLarge            Code = "too_large"
	ErrRangeNotSatisfiable Code = "range_not_satisfiable"
	ErrToolFailed          Code = "tool_failed"
	ErrTooManyCalls        Code = "too_many_calls"
	ErrUnavailable         Code = "unavailable"
	ErrInternal            Code = "internal"
)

func (c Code) Error() string { return string(c) }

var (
	// ErrInvalidName is for a name that is empty, "." or "..". Nothing was sent.
	ErrInvalidName = errors.New("cannot be a name, or a part of a path")
	// ErrIsFolder is for a folder in place of a file.
	ErrIsFolder = errors.New("is a folder")
	// ErrIsFile is for a file in place of a folder.
	ErrIsFile = errors.New("is a file")
	// ErrClosed comes from a transport that has ended for good, as a peer's connection does.
	// Nothing is tried again after it.
	ErrClosed = errors.New("the connection has ended")
)

// An Error is the host's own. Go by Code and Reason, since the wording may change.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Hint is the next step, if there is one.
	Hint string `json:"hint"`
	// Reason says how a tool failed.
	Reason string `json:"reason"`
	// Approval is the id of the request that waits, with [ErrApprovalRequired].
	Approval string `json:"approval"`
	// Value is the err of a function that returns a WIT result.
	Value json.RawMessage `json:"value"`

	// Status is 0 for an error that ended a stream or a peer's connection.
	Status     int           `json:"-"`
	RetryAfter time.Duration `json:"-"`
	// Logs is what the tool printed, where the call asked for that.
	Logs []LogLine `json:"-"`
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return e.Message + "\nhint: " + e.Hint
}

// Is reports whether the target is the error's [Code].
func (e *Error) Is(target error) bool { return target == e.Code }

// A ConnectionError says that no answer came, or part of one. The request may have had its effect.
type ConnectionError struct{ Err error }

func (e *ConnectionError) Error() string {
	return "tenon: the connection to the host failed: " + e.Err.Error()
}

func (e *ConnectionError) Unwrap() error { return e.Err }

// An UnexpectedAnswerError is an answer that is not in the host's format, such as a proxy's page.
type UnexpectedAnswerError struct {
	Status     int
	Body       string
	RetryAfter time.Duration
}

func (e *UnexpectedAnswerError) Error() string {
	return fmt.Sprintf("tenon: an answer with the status %d is not the host's: %.200q", e.Status, e.Body)
}

func errorIn(body []byte, status int, retryAfter time.Duration) error {
	var failure struct {
		Error *Error
		Logs  []LogLine
	}
	if json.Unmarshal(body, &failure) != nil || failure.Error == nil || failure.Error.Code == "" {
		return &UnexpectedAnswerError{status, string(body), retryAfter}
	}
	found := failure.Error
	found.Status, found.RetryAfter, found.Logs = status, retryAfter, failure.Logs
	return found
}
