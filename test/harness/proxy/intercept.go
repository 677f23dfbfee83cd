package proxy

import (
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Action is what a hook wants done with a request.
type Action struct {
	fate      fate
	response  kmsg.Response
	edit      func(kmsg.Response) error
	hold      <-chan struct{}
	holdReply <-chan struct{}
}

type fate int

const (
	forward fate = iota
	answer
	drop
	dropAfter
	mute
)

// Forward sends the request to the broker, with any changes that the hook made to it.
func Forward() Action { return Action{} }

// Answer replies in place of the broker, which never sees the request. The proxy sets the version.
func Answer(resp kmsg.Response) Action { return Action{fate: answer, response: resp} }

// Edit forwards the request, and lets change alter the broker's response.
func Edit[Resp kmsg.Response](change func(Resp)) Action {
	return Action{edit: func(resp kmsg.Response) error {
		typed, ok := resp.(Resp)
		if !ok {
			return fmt.Errorf("cannot edit a %T as a %T", resp, typed)
		}
		change(typed)
		return nil
	}}
}

// Hold forwards the request once release is closed. Other connections go on meanwhile.
func Hold(release <-chan struct{}) Action { return Action{hold: release} }

// HoldReply forwards the request, calls arrived once the broker has answered, and passes the response on once release is closed.
func HoldReply(arrived func(), release <-chan struct{}) Action {
	action := Edit(func(kmsg.Response) { arrived() })
	action.holdReply = release
	return action
}

// Drop closes the connection before the broker gets the request.
func Drop() Action { return Action{fate: drop} }

// DropAfter lets the broker carry out the request, then closes the connection without the response.
func DropAfter() Action { return Action{fate: dropAfter} }

// Mute swallows the request and all later ones on its connection, which stays open.
func Mute() Action { return Action{fate: mute} }

// hook reports false for a request that is not of its type.
type hook func(kmsg.Request) (Action, bool)

// Intercept calls decide for each request of type Req, until remove is called.
// With kmsg.Request as Req it sees all requests.
//
// Hooks and edits run one at a time, so they may share variables with each other. A request
// goes through the hooks in the order they were added, until one answers, drops or mutes it.
func Intercept[Req kmsg.Request](p *Proxy, decide func(Req) Action) (remove func()) {
	h := hook(func(req kmsg.Request) (Action, bool) {
		if typed, ok := req.(Req); ok {
			return decide(typed), true
		}
		return Action{}, false
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hooks = append(p.hooks, &h)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.hooks = slices.DeleteFunc(p.hooks, func(other *hook) bool { return other == &h })
	}
}

// EditResponses lets change alter each response of type Resp, until remove is called.
func EditResponses[Resp kmsg.Response](p *Proxy, change func(Resp)) (remove func()) {
	return Intercept(p, func(req kmsg.Request) Action {
		if _, ok := req.ResponseKind().(Resp); ok {
			return Edit(change)
		}
		return Forward()
	})
}

// exchange is a request with all that the hooks decided about it.
type exchange struct {
	request
	outgoing   frame
	fate       fate
	answer     message
	edits      []func(kmsg.Response) error
	holds      []<-chan struct{}
	replyHolds []<-chan struct{}
}

func (p *Proxy) intercept(req request) exchange {
	x := exchange{request: req, outgoing: req.frame}
	p.mu.Lock()
	hooks := slices.Clone(p.hooks)
	p.mu.Unlock()
	if len(hooks) == 0 {
		return x
	}
	body := req.decode()
	if body == nil {
		return x
	}

	p.turn.Lock()
	defer p.turn.Unlock()
	for _, h := range hooks {
		action, matched := (*h)(body)
		if !matched {
			continue
		}
		x.outgoing, x.fate = req.withBody(body), action.fate
		if action.holdReply != nil {
			x.replyHolds = append(x.replyHolds, action.holdReply)
		}
		switch {
		case action.edit != nil:
			x.edits = append(x.edits, action.edit)
		case action.hold != nil:
			x.holds = append(x.holds, action.hold)
		case action.fate == answer:
			if action.response.Key() != body.Key() {
				p.fail(fmt.Errorf("cannot answer a %T with a %T", body, action.response))
			}
			x.answer = message{req.encodeResponse(action.response), p.arrival()}
		}
		if x.fate != forward {
			break
		}
	}
	return x
}

// edit returns the response to x as the hooks want it.
func (p *Proxy) edit(x exchange, f frame) frame {
	if len(x.edits) == 0 || refusesVersion(x.key, f) {
		return f
	}
	resp, err := x.decodeResponse(f)
	if err != nil {
		p.fail(fmt.Errorf("read a %T: %w", resp, err))
		return f
	}
	p.turn.Lock()
	defer p.turn.Unlock()
	for _, change := range slices.Backward(x.edits) {
		if err := change(resp); err != nil {
			p.fail(err)
		}
	}
	return x.encodeResponse(resp)
}

// refusesVersion recognises the one response that is not in its request's version: the client will ask again.
func refusesVersion(key kmsg.Key, f frame) bool {
	const codeEnd = sizeLength + 4 + 2 // after the correlation ID
	return key == kmsg.ApiVersions && len(f) >= codeEnd && int16(f[codeEnd-1]) == kerr.UnsupportedVersion.Code
}
