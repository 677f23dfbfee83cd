package proxy

import (
	"bufio"
	"context"
	"net"
	"net/netip"
	"sync"
	"time"
)

// window is how many messages may be on their way at once: far more than any client pipelines.
const window = 1024

// conn joins one client connection to one broker connection.
type conn struct {
	proxy          *Proxy
	client, broker net.Conn
	done           <-chan struct{}
	close          context.CancelFunc
}

// message is a frame on its way, and when it arrives.
type message struct {
	frame   frame
	arrival time.Time
}

func (p *Proxy) serve(ctx context.Context, client net.Conn, addr netip.AddrPort) {
	defer client.Close()
	broker, err := new(net.Dialer).DialContext(ctx, "tcp", addr.String())
	if err != nil {
		return // The client sees the connection end, as it would without a proxy.
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := &conn{proxy: p, client: client, broker: broker, done: ctx.Done(), close: cancel}
	p.mu.Lock()
	p.conns[c] = struct{}{}
	p.mu.Unlock()

	requests, responses := make(chan message, window), make(chan message, window)
	exchanges, brokerGone := make(chan exchange, window), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() { c.receive(client, requests) })
	running.Go(func() { defer close(brokerGone); c.receive(broker, responses) })
	running.Go(func() { defer cancel(); c.forward(requests, exchanges) })
	running.Go(func() { defer cancel(); c.reply(exchanges, responses, brokerGone) })

	<-c.done
	client.Close()
	broker.Close()
	running.Wait()
	p.mu.Lock()
	delete(p.conns, c)
	p.mu.Unlock()
}

// receive reads frames as they come, so that one frame's delay never holds up the next.
func (c *conn) receive(from net.Conn, to chan<- message) {
	defer close(to)
	r := bufio.NewReader(from)
	for {
		f, err := readFrame(r)
		if err != nil || !send(c, to, message{f, c.proxy.arrival()}) {
			return
		}
	}
}

// forward passes requests to the broker, and tells reply what is due for each.
func (c *conn) forward(requests <-chan message, exchanges chan<- exchange) {
	for m := range requests {
		req, ok := parseRequest(m.frame)
		if !ok || !wait(c, time.After(time.Until(m.arrival))) {
			return
		}
		c.proxy.record(req)
		x := c.proxy.intercept(req)
		for _, release := range x.holds {
			if !wait(c, release) {
				return
			}
		}
		switch x.fate {
		case drop:
			return
		case mute:
			for range requests { // Kafka answers in order, so nothing later is answered either.
				continue
			}
			return
		}
		// The exchange goes first, so that reply never has a response without it.
		if req.expectsResponse() && !send(c, exchanges, x) {
			return
		}
		if x.fate != answer {
			if _, err := c.broker.Write(x.outgoing); err != nil {
				return
			}
		}
	}
}

// reply answers the client in the order of its requests.
func (c *conn) reply(exchanges <-chan exchange, responses <-chan message, brokerGone <-chan struct{}) {
	for {
		select {
		case x := <-exchanges:
			if !c.replyTo(x, responses) {
				return
			}
		case <-brokerGone:
			if len(exchanges) == 0 {
				return
			}
		case <-c.done:
			return
		}
	}
}

func (c *conn) replyTo(x exchange, responses <-chan message) bool {
	m, ok := x.answer, true
	if x.fate != answer {
		m, ok = <-responses
	}
	if !ok || x.fate == dropAfter {
		return false
	}
	f := c.proxy.edit(x, m.frame)
	for _, release := range x.replyHolds {
		if !wait(c, release) {
			return false
		}
	}
	redirect(x.key, f, c.proxy.routes)
	if !wait(c, time.After(time.Until(m.arrival))) {
		return false
	}
	_, err := c.client.Write(f)
	return err == nil
}

// send reports whether value was sent before the connection ended.
func send[T any](c *conn, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-c.done:
		return false
	}
}

// wait reports whether event came before the connection ended.
func wait[T any](c *conn, event <-chan T) bool {
	select {
	case <-event:
		return true
	case <-c.done:
		return false
	}
}
