package harness

import (
	"errors"
	"net"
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

func freeAddrs(n int) ([]string, error) {
	if n == 0 {
		return nil, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close() // Held while the others are chosen, so that all differ.
	others, err := freeAddrs(n - 1)
	return append(others, listener.Addr().String()), err
}
