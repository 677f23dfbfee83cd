package e2e

import (
	"net"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

// shortWait is for a run that is meant to wait in vain. It still leaves a loaded machine time to answer.
const shortWait = "--timeout=5s"

var writeKeys = []kmsg.Key{
	kmsg.CreateTopics, kmsg.IncrementalAlterConfigs, kmsg.CreatePartitions, kmsg.CreateACLs, kmsg.DeleteACLs,
}

func isWrite(req kmsg.Request) bool { return slices.Contains(writeKeys, kmsg.Key(req.Key())) }

// answerWith answers a write in the broker's place, with this code for each item. With 0, the write is swallowed.
func answerWith(code int16, req kmsg.Request) proxy.Action {
	switch req := req.(type) {
	case *kmsg.CreateTopicsRequest:
		return proxy.Answer(&kmsg.CreateTopicsResponse{Topics: mapped(req.Topics, func(t kmsg.CreateTopicsRequestTopic) kmsg.CreateTopicsResponseTopic {
			return kmsg.CreateTopicsResponseTopic{Topic: t.Topic, ErrorCode: code}
		})})
	case *kmsg.CreatePartitionsRequest:
		return proxy.Answer(&kmsg.CreatePartitionsResponse{Topics: mapped(req.Topics, func(t kmsg.CreatePartitionsRequestTopic) kmsg.CreatePartitionsResponseTopic {
			return kmsg.CreatePartitionsResponseTopic{Topic: t.Topic, ErrorCode: code}
		})})
	case *kmsg.IncrementalAlterConfigsRequest:
		type answer = kmsg.IncrementalAlterConfigsResponseResource
		return proxy.Answer(&kmsg.IncrementalAlterConfigsResponse{Resources: mapped(req.Resources, func(r kmsg.IncrementalAlterConfigsRequestResource) answer {
			return answer{ResourceType: r.ResourceType, ResourceName: r.ResourceName, ErrorCode: code}
		})})
	case *kmsg.CreateACLsRequest:
		return proxy.Answer(&kmsg.CreateACLsResponse{Results: slices.Repeat([]kmsg.CreateACLsResponseResult{{ErrorCode: code}}, len(req.Creations))})
	case *kmsg.DeleteACLsRequest:
		return proxy.Answer(&kmsg.DeleteACLsResponse{Results: slices.Repeat([]kmsg.DeleteACLsResponseResult{{ErrorCode: code}}, len(req.Filters))})
	}
	return proxy.Forward()
}

// answerAll answers every write of these kinds with code, until remove is called.
func (f *fixture) answerAll(code int16, keys ...kmsg.Key) (remove func()) {
	return proxy.Intercept(f.proxy, func(req kmsg.Request) proxy.Action {
		if slices.Contains(keys, kmsg.Key(req.Key())) {
			return answerWith(code, req)
		}
		return proxy.Forward()
	})
}

// once applies a fault to the first request of a kind.
func (f *fixture) once(key kmsg.Key, fault func(kmsg.Request) proxy.Action) {
	fired := make(chan struct{}, 1)
	proxy.Intercept(f.proxy, func(req kmsg.Request) proxy.Action {
		if req.Key() != key.Int16() || len(fired) > 0 {
			return proxy.Forward()
		}
		fired <- struct{}{}
		return fault(req)
	})
	f.t.Cleanup(func() {
		if len(fired) == 0 {
			f.t.Errorf("no %s request met the fault", key.Name())
		}
	})
}

// failMetadata makes Metadata answer with an error for one topic.
func (f *fixture) failMetadata(name string, err *kerr.Error) (remove func()) {
	return proxy.EditResponses(f.proxy, func(resp *kmsg.MetadataResponse) {
		for i, t := range resp.Topics {
			if t.Topic != nil && *t.Topic == f.expand(name) {
				resp.Topics[i].ErrorCode, resp.Topics[i].Partitions = err.Code, nil
			}
		}
	})
}

// failConfigs makes DescribeConfigs answer with an error for one topic.
func (f *fixture) failConfigs(name string, err *kerr.Error) (remove func()) {
	return proxy.EditResponses(f.proxy, func(resp *kmsg.DescribeConfigsResponse) {
		for i, r := range resp.Resources {
			if r.ResourceName == f.expand(name) {
				resp.Resources[i].ErrorCode, resp.Resources[i].Configs = err.Code, nil
			}
		}
	})
}

// closedPort returns a loopback address that refuses connections.
// An open connection keeps the port from being given to another server.
func closedPort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	must(t, err)
	server, err := listener.Accept()
	must(t, err)
	t.Cleanup(func() {
		client.Close()
		server.Close()
	})
	return listener.Addr().String()
}
