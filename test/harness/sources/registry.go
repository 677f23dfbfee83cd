package sources

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Registry is go-containerregistry's OCI registry. Given a user, it asks for a bearer token, as
// hosted registries do. Its URL is oci://Host/charts, where [Registry.Publish] puts charts.
type Registry struct {
	Server
	// Host is the start of an image's name.
	Host string

	t T
	// door is the host for pushes, which need no sign-in and are not counted.
	door string
}

// NewRegistry starts an empty registry.
func NewRegistry(t T, options HTTPOptions) *Registry {
	r, token := &Registry{t: t}, "s3cret-"+rand.Text()
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	r.serveHTTP(t, options, func(w http.ResponseWriter, request *http.Request) {
		switch path := request.URL.Path; {
		case path == "/token" && options.admits(request):
			fmt.Fprintf(w, `{"token":%q}`, token)
			return
		case options.User != "" && request.Header.Get("Authorization") != "Bearer "+token:
			scheme := map[bool]string{false: "http", true: "https"}[options.TLS]
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="%s://%s/token",service="test"`, scheme, request.Host))
			refuse(w, request)
			return
		case strings.Contains(path, "/blobs/"):
			r.downloads.Add(1)
		case path != "/v2/":
			r.listings.Add(1)
		}
		store.ServeHTTP(w, request)
	})
	_, r.Host, _ = strings.Cut(r.URL, "://")
	r.URL = "oci://" + r.Host + "/charts"
	var door Server
	door.serveHTTP(t, HTTPOptions{}, store.ServeHTTP)
	r.door = strings.TrimPrefix(door.URL, "http://")
	return r
}

// Push stores an image such as "team/config:v1", with a layer for each set of files, and returns
// its digest without "sha256:". A [Deleted] file becomes a whiteout.
func (r *Registry) Push(image string, layers ...Files) string {
	r.t.Helper()
	archives := make([][]byte, len(layers))
	for i, files := range layers {
		archives[i] = Archive(r.t, files)
	}
	return r.PushRaw(image, archives...)
}

// PushRaw is [Registry.Push] with the bytes of each layer.
func (r *Registry) PushRaw(image string, layers ...[]byte) string {
	r.t.Helper()
	built := mutate.MediaType(empty.Image, types.OCIManifestSchema1)
	for _, layer := range layers {
		var err error
		built, err = mutate.AppendLayers(built, static.NewLayer(layer, types.OCILayer))
		must(r.t, err)
	}
	reference, err := name.ParseReference(r.door + "/" + image)
	must(r.t, err)
	must(r.t, remote.Write(reference, built))
	digest, err := built.Digest()
	must(r.t, err)
	return digest.Hex
}

// Publish packages a chart and pushes it, both with helm.
func (r *Registry) Publish(chart Files) {
	r.t.Helper()
	Helm(r.t, "push", "--plain-http", Package(r.t, chart), "oci://"+r.door+"/charts")
}

// Archive returns files as a tar archive, compressed with gzip.
func Archive(t T, files Files) []byte {
	t.Helper()
	var out bytes.Buffer
	compressed, err := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	must(t, err)
	archive := tar.NewWriter(compressed)
	for _, file := range slices.Sorted(maps.Keys(files)) {
		content, header := files[file], tar.Header{Name: file, Mode: 0o644}
		if target, ok := strings.CutPrefix(content, linkPrefix); ok {
			content, header.Typeflag, header.Linkname = "", tar.TypeSymlink, target
		} else if content == Deleted {
			base := strings.LastIndex(file, "/") + 1
			content, header.Name = "", file[:base]+".wh."+file[base:]
		}
		header.Size = int64(len(content))
		must(t, archive.WriteHeader(&header))
		_, err := io.WriteString(archive, content)
		must(t, err)
	}
	must(t, archive.Close())
	must(t, compressed.Close())
	return out.Bytes()
}
