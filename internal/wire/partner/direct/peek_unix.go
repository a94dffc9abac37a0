//go:build unix

package direct

import (
	"errors"
	"net"
	"syscall"
)

const canPeek = true

// peeker returns a function that reports whether anything has come on a connection.
// What it finds is consumed, so the connection is then of no more use.
func peeker(c net.Conn) func() bool {
	socket, ok := c.(syscall.Conn)
	if !ok {
		return func() bool { return true }
	}
	raw, err := socket.SyscallConn()
	var quiet bool
	var buffer [1]byte
	look := func(fd uintptr) {
		_, err := syscall.Read(int(fd), buffer[:])
		quiet = errors.Is(err, syscall.EAGAIN)
	}
	return func() bool { return err != nil || raw.Control(look) != nil || !quiet }
}
