package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/client"
)

const (
	// maxText is some 64,000 tokens.
	maxText = 256 << 10
	// maxFile keeps an image, in base64, within the 5 MB that models take.
	maxFile   = 3 << 20
	maxListed = 200
)

// modelImages are the kinds of image that models take. Any other goes as a blob.
var modelImages = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

type fileRequest struct {
	Name string `json:"name" jsonschema:"the file's name in the folder, without a path"`
}

type putRequest struct {
	fileRequest
	Text   *string `json:"text,omitempty" jsonschema:"the content, as text"`
	Base64 *string `json:"base64,omitempty" jsonschema:"or else the content in base64"`
}

func (s *server) addFileTools() {
	addTool(s, &mcp.Tool{
		Name: "list_files", Annotations: readOnly,
		Description: "List the screen's one folder of files, newest first. The desktop's browser downloads to this folder, and its file " +
			"chooser opens there, so a download can be uploaded elsewhere without get_file or put_file. A download in progress is only " +
			"counted, under downloading: call again until it is listed.",
	}, listFiles)
	addTool(s, &mcp.Tool{
		Name: "get_file", Annotations: readOnly,
		Description: fmt.Sprintf("Read a file from the folder that the browser downloads to: text of up to %s as text, and up to %s "+
			"of an image as an image or of anything else as a base64 blob.", sizeText(maxText), sizeText(maxFile)),
	}, getFile)
	addTool(s, &mcp.Tool{
		Name: "put_file", Annotations: &mcp.ToolAnnotations{IdempotentHint: true},
		Description: fmt.Sprintf("Store a file of up to %s in the folder where the browser's file chooser opens, in place of any of that "+
			"name. Give text or base64. To upload it, click the page's button and pick it in the chooser "+
			"with its Open or Select button.", sizeText(maxFile)),
	}, putFile)
	addTool(s, &mcp.Tool{
		Name: "delete_file", Annotations: &mcp.ToolAnnotations{IdempotentHint: true},
		Description: "Erase a file from the folder that the browser downloads to and its file chooser opens in.",
	}, deleteFile)
}

func sizeText(size int64) string { return strings.Replace(humanize.IBytes(uint64(size)), ".0", "", 1) }

func listFiles(ctx context.Context, c caller, _ struct{}) ([]mcp.Content, error) {
	folder, err := c.Screen.Files(ctx)
	older := max(0, len(folder.Files)-maxListed)
	folder.Files = folder.Files[:len(folder.Files)-older]
	return sayJSON(struct {
		client.Folder
		Older int `json:"older_files_left_out,omitempty"`
	}{folder, older}, err)
}

func getFile(ctx context.Context, c caller, in fileRequest) ([]mcp.Content, error) {
	if err := c.carry(ctx); err != nil {
		return nil, err
	}
	if err := c.Reserve(ctx, maxFile); err != nil {
		return nil, err
	}
	file, err := c.Screen.GetFile(ctx, in.Name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	file.Close()
	if err != nil {
		_, refusal := c.Screen.Files(ctx) // a file that is cut short does not say why
		return nil, cmp.Or(refusal, refuse("cut_short", "the file did not arrive whole (%v); call again", err))
	}
	kind, _, _ := strings.Cut(http.DetectContentType(data), ";")
	// The kind alone will not do: it takes a table that begins with BMW for a bitmap.
	isText := kind != "application/pdf" && utf8.Valid(data) && !bytes.ContainsRune(data, 0)
	switch {
	case len(data) > maxFile || isText && len(data) > maxText:
		return nil, c.tooLargeToGet(ctx, in.Name)
	case len(data) == 0:
		return say("The file is empty."), nil
	case isText:
		return say("%s", data), nil
	case slices.Contains(modelImages, kind):
		return []mcp.Content{&mcp.ImageContent{MIMEType: kind, Data: data}}, nil
	}
	blob := &mcp.ResourceContents{URI: "screenrelay:///files/" + url.PathEscape(in.Name), MIMEType: kind, Blob: data}
	return []mcp.Content{&mcp.EmbeddedResource{Resource: blob}}, nil
}

func (c caller) tooLargeToGet(ctx context.Context, name string) error {
	folder, err := c.Screen.Files(ctx)
	return cmp.Or(err, refuse("too_large", "get_file gives at most %s of text, or %s of anything else. The browser's file chooser takes the file "+
		"as it is. A program can fetch it with GET %s, or on the desktop's machine at %s", sizeText(maxText), sizeText(maxFile), routeOf(name), path.Join(folder.Path, name)))
}

func routeOf(name string) string { return "/api/v1/screens/SCREEN/files/" + url.PathEscape(name) }

func putFile(ctx context.Context, c caller, in putRequest) ([]mcp.Content, error) {
	data, err := in.content()
	if err != nil {
		return nil, err
	}
	if len(data) > maxFile {
		return nil, refuse("too_large", "put_file takes at most %s. A program can send up to %s with PUT %s", sizeText(maxFile), sizeText(client.MaxFile), routeOf(in.Name))
	}
	return sayJSON(c.Screen.PutFile(ctx, in.Name, bytes.NewReader(data)))
}

// content lets one of the two be "", which some models send for what they mean to leave out.
func (r putRequest) content() ([]byte, error) {
	text, encoded := *cmp.Or(r.Text, new("")), *cmp.Or(r.Base64, new(""))
	if r.Text == nil && r.Base64 == nil || text != "" && encoded != "" {
		return nil, badRequest("give the content as either text or base64")
	}
	if text != "" {
		return []byte(text), nil
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return nil, badRequest("base64 must be the standard encoding alone, with no data: before it: %v", err)
	}
	return data, nil
}

func deleteFile(ctx context.Context, c caller, in fileRequest) ([]mcp.Content, error) {
	return say("Deleted."), c.Screen.DeleteFile(ctx, in.Name)
}
