// Package upstream moves lines to and from a server. It reads none of them and decides nothing.
package upstream

import "io"

// A Conn is a connection to a server, whatever the transport.
type Conn interface {
	// Read yields what the server sends, as JSON lines. It fails once the server is gone.
	io.Reader
	// Send passes on one message or batch, ending in a line feed. It is called by one goroutine
	// at a time, blocks while the server is behind, and does not keep line.
	Send(line []byte) error
	// Stop ends the connection within 1.5 seconds and returns the server's exit status.
	// It may be called more than once, and while Read or Send is blocked.
	Stop() int
}
