package proxy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net/netip"
	"slices"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// frame is one message on the wire, with the size that precedes it.
type frame []byte

const (
	sizeLength = 4
	maxFrame   = 100 << 20 // Kafka's own default limit
)

func readFrame(r io.Reader) (frame, error) {
	var prefix [sizeLength]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(prefix[:])
	if size > maxFrame {
		return nil, fmt.Errorf("a frame of %d bytes is not Kafka's protocol", size)
	}
	f := make(frame, sizeLength+size)
	copy(f, prefix[:])
	_, err := io.ReadFull(r, f[sizeLength:])
	return f, err
}

// sized fills in the size of a frame that was built or changed.
func sized(f frame) frame {
	binary.BigEndian.PutUint32(f, uint32(len(f)-sizeLength))
	return f
}

// request is a client's frame with its header read.
type request struct {
	frame       frame
	key         kmsg.Key
	version     int16
	correlation int32
	bodyStart   int
}

func parseRequest(f frame) (request, bool) {
	r := kbin.Reader{Src: f[sizeLength:]}
	req := request{frame: f, key: kmsg.Key(r.Int16()), version: r.Int16(), correlation: r.Int32()}
	r.NullableString() // client ID
	if body := req.empty(); body != nil && body.IsFlexible() {
		kmsg.SkipTags(&r)
	}
	req.bodyStart = len(f) - len(r.Src)
	return req, r.Ok()
}

// empty returns a request of the same type and version, or nil if kmsg does not know them.
func (r request) empty() kmsg.Request {
	body := r.key.Request()
	if body == nil || r.version > body.MaxVersion() {
		return nil
	}
	body.SetVersion(r.version)
	return body
}

// decode returns the request's body, or nil if kmsg cannot read it.
func (r request) decode() kmsg.Request {
	body := r.empty()
	// A decoded body shares bytes with its source, and a hook may change it.
	if body == nil || body.ReadFrom(slices.Clone(r.frame[r.bodyStart:])) != nil {
		return nil
	}
	return body
}

// withBody returns the request's frame with another body.
func (r request) withBody(body kmsg.Request) frame {
	return sized(body.AppendTo(slices.Clone(r.frame[:r.bodyStart])))
}

func (r request) expectsResponse() bool {
	if r.key != kmsg.Produce {
		return true
	}
	produce, ok := r.decode().(*kmsg.ProduceRequest)
	return !ok || produce.Acks != 0
}

// hasHeaderTags leaves out ApiVersions, which clients must read before they know the broker's versions.
func hasHeaderTags(resp kmsg.Response) bool {
	return resp.IsFlexible() && resp.Key() != kmsg.ApiVersions.Int16()
}

func (r request) encodeResponse(resp kmsg.Response) frame {
	resp.SetVersion(r.version)
	f := kbin.AppendInt32(make(frame, sizeLength), r.correlation)
	if hasHeaderTags(resp) {
		f = append(f, 0)
	}
	return sized(resp.AppendTo(f))
}

func (r request) decodeResponse(f frame) (kmsg.Response, error) {
	resp := r.key.Response()
	resp.SetVersion(r.version)
	reader := kbin.Reader{Src: f[sizeLength:]}
	reader.Int32() // correlation ID
	if hasHeaderTags(resp) {
		kmsg.SkipTags(&reader)
	}
	return resp, resp.ReadFrom(reader.Src)
}

// redirect replaces the brokers' ports in a response with the proxy's. In every version of
// these responses the port follows the host, so they need no decoding, however large.
func redirect(key kmsg.Key, f frame, routes []route) {
	switch key {
	case kmsg.Metadata, kmsg.FindCoordinator, kmsg.DescribeCluster, kmsg.Produce, kmsg.Fetch:
	default:
		return
	}
	for _, r := range routes {
		broker, front := endpoint(r.broker), endpoint(r.front)
		for rest := f; ; {
			i := bytes.Index(rest, broker)
			if i < 0 {
				break
			}
			rest = rest[i+copy(rest[i:], front):]
		}
	}
}

func endpoint(addr netip.AddrPort) []byte {
	return kbin.AppendInt32([]byte(addr.Addr().String()), int32(addr.Port()))
}
