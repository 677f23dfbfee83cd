package faults

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/sluice-gitops/sluice/test/harness/kube"
	"github.com/sluice-gitops/sluice/test/harness/proxy"
)

// moment is how far a write has come.
type moment string

const (
	sent     moment = "before the broker gets"
	answered moment = "before the reply to"
	followed moment = "at the first request after the reply to"
)

// pause stops sluice at one request, so that a fault strikes there however slow the machine is.
type pause struct {
	round
	where   string
	reached chan struct{}
	// release lets the request go on, and lose loses it or its reply.
	release, lose func()
}

func (p *pause) await() {
	p.Helper()
	p.Log("the fault strikes", p.where)
	p.round.await("the point "+p.where, p.reached)
}

func newPause(r round, where string) (p *pause, reach func(), released <-chan struct{}) {
	release := make(chan struct{})
	p = &pause{round: r, where: where, reached: make(chan struct{}), release: sync.OnceFunc(func() { close(release) })}
	r.Cleanup(p.release)
	return p, sync.OnceFunc(func() { close(p.reached) }), release
}

// pauseAnywhere pauses in any write of the edit, or just after it.
func (e *estate) pauseAnywhere() *pause {
	return e.pauseAt(oneOf(e.round, e.writes()...), oneOf(e.round, sent, answered, followed))
}

// pauseInAWrite pauses while a write is on its way.
func (e *estate) pauseInAWrite() *pause {
	return e.pauseAt(oneOf(e.round, e.writes()...), oneOf(e.round, sent, answered))
}

// pauseAt pauses at the first write of a kind.
func (e *estate) pauseAt(kind kmsg.Key, m moment) *pause {
	p, reach, released := newPause(e.round, fmt.Sprint(m, " ", kind.Name()))
	var replied, holding bool
	proxy.Intercept(e.proxy, func(req kmsg.Request) proxy.Action {
		switch wanted := req.Key() == kind.Int16(); {
		case holding:
		case wanted && m == sent, replied:
			holding = true
			reach()
			return proxy.Hold(released)
		case wanted && m == answered:
			holding = true
			return proxy.HoldReply(reach, released)
		case wanted:
			return proxy.Edit(func(kmsg.Response) { replied = true })
		}
		return proxy.Forward()
	})
	p.lose = func() {
		e.proxy.DropConnections()
		p.release()
	}
	return p
}

// pauseInKubernetes pauses at one of the operator's patches: of a finalizer, or of a status.
func (d *deployment) pauseInKubernetes(operator replica) *pause {
	// The edit takes at least one for each resource.
	nth := d.between(1, len(d.resources))
	p, reach, released := newPause(d.round, fmt.Sprint("at patch ", nth, " in Kubernetes"))
	var patches, status atomic.Int32
	operator.api.Intercept(kube.Request{Verb: "patch"}, func(kube.Request) int {
		if int(patches.Add(1)) != nth {
			return 0
		}
		reach()
		<-released
		return int(status.Load())
	})
	p.lose = func() {
		status.Store(http.StatusBadGateway)
		p.release()
	}
	return p
}
