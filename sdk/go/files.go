package tenon

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Files are the folder of a workspace, or of a project.
type Files struct {
	at      route
	project string
}

// A FileEntry is one in a folder.
type FileEntry struct {
	Name string `json:"name"`
	// Kind is "file", "folder" or "other".
	Kind       string    `json:"kind"`
	Size       int64     `json:"size"`
	ModifiedAt time.Time `json:"modified_at"`
}

// List takes "" for the top folder.
func (f *Files) List(ctx context.Context, folder string) ([]FileEntry, error) {
	at := f.at
	if strings.Trim(folder, "/") != "" {
		at = at.descendant(folder)
	}
	var listing struct{ Entries []FileEntry }
	err := at.exchange(ctx, Request{Query: f.whose()}, func(response *http.Response) error {
		if isFile(response) {
			response.Body.Close()
			return fmt.Errorf("tenon: %q %w", folder, ErrIsFile)
		}
		return decode(response, &listing)
	})
	return listing.Entries, err
}

// Get reads a file whole.
func (f *Files) Get(ctx context.Context, path string) (content []byte, err error) {
	err = f.read(ctx, path, nil, func(response *http.Response) error { return decode(response, &content) })
	return content, err
}

// Open reads a file, or a part of it, as it arrives. After a [ConnectionError] in mid-read, open
// the rest.
func (f *Files) Open(ctx context.Context, path string, part Range) (download *Download, err error) {
	header, err := part.header()
	if err != nil {
		return nil, err
	}
	err = f.read(ctx, path, header, func(response *http.Response) (err error) {
		download, err = part.of(response)
		return err
	})
	return download, err
}

// Put creates or replaces a file, and makes its folders. The content is read as [Request] says.
func (f *Files) Put(ctx context.Context, path string, content io.Reader) (*FileEntry, error) {
	return ask[FileEntry](ctx, f.at.descendant(path), Request{Method: http.MethodPut, Query: f.whose(), Body: content})
}

// Delete deletes a file, or an empty folder.
func (f *Files) Delete(ctx context.Context, path string) error {
	return f.at.descendant(path).Do(ctx, Request{Method: http.MethodDelete, Query: f.whose()}, nil)
}

// DeleteAll deletes a folder with all that it holds.
func (f *Files) DeleteAll(ctx context.Context, path string) error {
	request := Request{Method: http.MethodDelete, Query: query("project", f.project, "recursive", true)}
	return f.at.descendant(path).Do(ctx, request, nil)
}

func (f *Files) whose() url.Values { return query("project", f.project) }

func (f *Files) read(ctx context.Context, path string, header http.Header, take func(*http.Response) error) error {
	request := Request{Query: f.whose(), Header: header}
	return f.at.descendant(path).exchange(ctx, request, func(response *http.Response) error {
		if !isFile(response) {
			response.Body.Close()
			return fmt.Errorf("tenon: %q %w", path, ErrIsFolder)
		}
		return take(response)
	})
}

// One route gives both files and listings, and a file may hold JSON too.
func isFile(response *http.Response) bool { return response.Header.Get("Accept-Ranges") != "" }
