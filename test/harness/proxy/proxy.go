// Package proxy stands between a Kafka client and real brokers, to count its
// requests, add latency and inject faults.
//
// The proxy puts its own addresses into the brokers' answers, so a client that
// starts from [Proxy.Bootstrap] never reaches a broker directly. It decodes a
// message only for a hook; see [Intercept]. It cannot read TLS.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Proxy has one loopback port for each broker. It is safe for concurrent use.
type Proxy struct {
	routes    []route
	roundTrip atomic.Int64
	stop      context.CancelFunc
	running   sync.WaitGroup
	turn      sync.Mutex // held while a hook runs

	mu       sync.Mutex
	hooks    []*hook
	requests []request
	conns    map[*conn]struct{}
	err      error
}

// route leads from one of the proxy's ports to a broker.
type route struct{ front, broker netip.AddrPort }

// Start listens for each broker, given as the IP:port that it advertises. The caller must Close the proxy.
func Start(brokers []string) (*Proxy, error) {
	ctx, stop := context.WithCancel(context.Background())
	p := &Proxy{stop: stop, conns: map[*conn]struct{}{}}
	var listeners []net.Listener
	for _, addr := range brokers {
		listener, r, err := listenFor(addr)
		if err != nil {
			stop()
			return nil, fmt.Errorf("proxy for %s: %w", addr, err)
		}
		context.AfterFunc(ctx, func() { listener.Close() })
		listeners, p.routes = append(listeners, listener), append(p.routes, r)
	}
	for i, listener := range listeners {
		p.running.Go(func() {
			for {
				client, err := listener.Accept()
				if err != nil {
					return
				}
				p.running.Go(func() { p.serve(ctx, client, p.routes[i].broker) })
			}
		})
	}
	return p, nil
}

// listenFor listens on the broker's own IP, so that the two addresses differ only in the port.
func listenFor(addr string) (net.Listener, route, error) {
	broker, err := netip.ParseAddrPort(addr)
	if err != nil {
		return nil, route{}, err
	}
	if !broker.Addr().IsLoopback() {
		return nil, route{}, errors.New("not a loopback address")
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: broker.Addr().AsSlice()})
	if err != nil {
		return nil, route{}, err
	}
	port := listener.Addr().(*net.TCPAddr).AddrPort().Port()
	return listener, route{front: netip.AddrPortFrom(broker.Addr(), port), broker: broker}, nil
}

// Close ends all connections. It returns what went wrong in hooks, such as an answer of the wrong type.
func (p *Proxy) Close() error {
	p.stop()
	p.running.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

// Addrs returns the proxy's address for each broker.
func (p *Proxy) Addrs() []string {
	addrs := make([]string, len(p.routes))
	for i, r := range p.routes {
		addrs[i] = r.front.String()
	}
	return addrs
}

// Bootstrap returns a value for bootstrapServers.
func (p *Proxy) Bootstrap() string { return strings.Join(p.Addrs(), ",") }

// SetRoundTrip delays every message by half of d. As on a long wire, delays
// overlap and bandwidth is not limited. The TCP handshake is not delayed.
func (p *Proxy) SetRoundTrip(d time.Duration) { p.roundTrip.Store(int64(d)) }

// arrival is when a message that is sent now reaches the other side.
func (p *Proxy) arrival() time.Time { return time.Now().Add(time.Duration(p.roundTrip.Load() / 2)) }

// DropConnections closes the connections that are open now. Clients may connect again.
func (p *Proxy) DropConnections() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for c := range p.conns {
		c.close()
	}
}

func (p *Proxy) fail(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.err = errors.Join(p.err, fmt.Errorf("proxy: %w", err))
}
