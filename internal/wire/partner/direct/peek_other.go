//go:build !unix

package direct

import "net"

// Without a read that does not wait, a connection that the partner has closed would
// be found out only by losing a request on it. The plain transport then takes all.
const canPeek = false

func peeker(net.Conn) func() bool { return nil }
