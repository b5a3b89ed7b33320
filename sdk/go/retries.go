package tenon

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 5 * time.Second
	// A refusal that asks for more is returned: its caller may have better things to do than wait.
	longestRefusal = time.Minute
)

// A setback is what the rules for repeating a request know of its failure.
type setback struct {
	// isPassing says that the same request could succeed later.
	isPassing bool
	// hadNoEffect is not so of a 503, which a tool also gets if memory runs out in mid-call.
	hadNoEffect bool
	status      int
	retryAfter  time.Duration
}

// setbackOf does not unwrap: what a token function or a peer's goodbye holds is not the answer.
func setbackOf(err error) setback {
	switch err := err.(type) {
	case *Error:
		return refusal(err.Status, err.RetryAfter)
	case *UnexpectedAnswerError:
		return refusal(err.Status, err.RetryAfter)
	case *ConnectionError:
		if errors.Is(err, ErrClosed) {
			return setback{}
		}
		var failed *net.OpError
		neverSent := errors.As(err, &failed) && (failed.Op == "dial" || failed.Op == "proxyconnect")
		return setback{isPassing: true, hadNoEffect: neverSent}
	}
	return setback{}
}

func refusal(status int, retryAfter time.Duration) setback {
	isThrottled := status == http.StatusTooManyRequests
	return setback{
		isPassing:   isThrottled || (status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout),
		hadNoEffect: isThrottled && retryAfter > 0,
		status:      status,
		retryAfter:  retryAfter,
	}
}

// pause is spread out, so that the clients of a host that has restarted do not return at once.
func (s setback) pause(failures int) time.Duration {
	half := min(firstPause<<min(failures, 16), longestPause) / 2
	return max(s.retryAfter, half+rand.N(half))
}

// retryAfter reads seconds or a date. It gives zero only if there is neither.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return max(time.Duration(seconds)*time.Second, time.Millisecond)
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(time.Until(date), time.Millisecond)
	}
	return 0
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
