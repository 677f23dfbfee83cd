package harness

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

var errPortTaken = errors.New("another process took the server's port")

// WithFreeAddrs calls start with n free loopback addresses. Another process may take
// one before the server does; if [Process.Await] says so, start is called with new ones.
func WithFreeAddrs(n int, start func(addrs []string) error) error {
	const attempts = 4
	for attempt := 1; ; attempt++ {
		addrs, err := freeAddrs(n)
		if err != nil {
			return err
		}
		if err := start(addrs); !errors.Is(err, errPortTaken) || attempt == attempts {
			return err
		}
	}
}

// Ports come from below the range that systems give to outgoing connections and to ":0",
// so that none is taken between the choice and the server's start, or while a server restarts.
const firstPort, portCount = 12_000, 18_000

// reserved holds a UDP socket on each chosen port until this program ends. It keeps other test programs off the port.
var reserved struct {
	sync.Mutex
	sockets []net.PacketConn
}

func freeAddrs(n int) ([]string, error) {
	const attempts = 1000
	var addrs []string
	for failed := 0; len(addrs) < n; {
		addr := fmt.Sprint("127.0.0.1:", firstPort+rand.IntN(portCount))
		if err := reserve(addr); err == nil {
			addrs = append(addrs, addr)
		} else if failed++; failed == attempts {
			return nil, fmt.Errorf("find a free port: %w", err)
		}
	}
	return addrs, nil
}

func reserve(addr string) error {
	socket, err := net.ListenPacket("udp", addr)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return errors.Join(err, socket.Close())
	}
	reserved.Lock()
	defer reserved.Unlock()
	reserved.sockets = append(reserved.sockets, socket)
	return listener.Close()
}
