package web

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	revalidated = "no-cache"
	kept        = "private, max-age=2592000"
	immutable   = "public, max-age=31536000, immutable"
)

// A file is compressed once. Brotli would save 3 kB that nothing waits for, and browsers ask for it only over TLS.
type file struct {
	plain, gzipped []byte
	kind, caching  string
}

func newFile(content []byte, kind, caching string) file {
	var gzipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&gzipped, gzip.BestCompression) // the level is valid, and a buffer takes every write
	_, _ = w.Write(content)
	_ = w.Close()
	return file{content, gzipped.Bytes(), kind + "; charset=utf-8", caching}
}

func (f file) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	content := f.plain
	if acceptsGzip(r) {
		content = f.gzipped
		w.Header().Set("Content-Encoding", "gzip")
	}
	w.Header().Add("Vary", "Accept-Encoding")
	w.Header().Set("Content-Type", f.kind)
	w.Header().Set("Cache-Control", f.caching)
	w.Header().Set("ETag", `"`+fingerprint(content)+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		if coding, parameters, _ := mime.ParseMediaType(offer); coding == "gzip" {
			weight, weighed := parameters["q"]
			return !weighed || strings.Trim(weight, "0.") != ""
		}
	}
	return false
}

func fingerprint(content []byte) string { return fmt.Sprintf("%016x", xxh3.Hash(content)) }
