package tenon

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// A Range is a part of a download. The zero Range is all of it.
type Range struct {
	Start int64
	// Length is 0 for all the rest.
	Length int64
}

// A Download is a body that is still arriving. Close it.
type Download struct {
	io.ReadCloser
	// Size is that of the whole, whatever the range, or -1 if it is unknown.
	Size   int64
	Header http.Header
}

func (r Range) header() (http.Header, error) {
	switch {
	case r.Start < 0 || r.Length < 0:
		return nil, fmt.Errorf("tenon: there is no range of %d bytes from byte %d", r.Length, r.Start)
	case r.Length > 0:
		return http.Header{"Range": {fmt.Sprintf("bytes=%d-%d", r.Start, r.Start+r.Length-1)}}, nil
	case r.Start > 0:
		return http.Header{"Range": {fmt.Sprintf("bytes=%d-", r.Start)}}, nil
	}
	return nil, nil
}

// of gives that part of the answer, also if a service has sent the whole.
func (r Range) of(response *http.Response) (*Download, error) {
	download := &Download{response.Body, response.ContentLength, response.Header}
	if response.StatusCode == http.StatusPartialContent {
		_, whole, _ := strings.Cut(response.Header.Get("Content-Range"), "/")
		var err error
		if download.Size, err = strconv.ParseInt(whole, 10, 64); err != nil {
			download.Size = -1
		}
		return download, nil
	}
	if skipped, err := io.CopyN(io.Discard, response.Body, r.Start); err != nil {
		response.Body.Close()
		if err == io.EOF {
			message := fmt.Sprintf("the range begins at byte %d, and there are only %d", r.Start, skipped)
			err = &Error{Code: ErrRangeNotSatisfiable, Message: message, Status: http.StatusRequestedRangeNotSatisfiable}
		}
		return nil, err
	}
	if r.Length > 0 {
		download.ReadCloser = struct {
			io.Reader
			io.Closer
		}{io.LimitReader(response.Body, r.Length), response.Body}
	}
	return download, nil
}
