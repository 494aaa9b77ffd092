package remote

import (
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sync/semaphore"
)

const (
	largeMessage = 1 << 20
	maxLarge     = 4 // messages over that size being read at once
	readAhead    = 16 << 10
)

var errTooLarge = errors.New("a message is larger than max_message_bytes")

// A meter bounds the memory that a body's messages take: each is cut off past the limit, and only a
// few large ones are read at a time. The others wait in the network.
type meter struct {
	ctx     context.Context
	body    io.ReadCloser
	heard   func()
	large   *semaphore.Weighted
	limit   func() int
	size    int
	isLarge bool
}

func (c *Conn) meter(ctx context.Context, body io.ReadCloser, heard func()) *meter {
	return &meter{ctx: ctx, body: body, heard: heard, large: c.large, limit: c.MaxMessageBytes}
}

func (m *meter) Read(p []byte) (int, error) {
	// The exact limit is the proxy's. This one leaves room for an event's framing.
	if limit := m.limit(); m.size > limit+readAhead {
		return 0, fmt.Errorf("%w (%d)", errTooLarge, limit)
	}
	if m.size > largeMessage && !m.isLarge {
		if err := m.large.Acquire(m.ctx, 1); err != nil {
			return 0, err
		}
		m.isLarge = true
	}
	n, err := m.body.Read(p[:min(len(p), largeMessage)])
	if m.size += n; n > 0 {
		m.heard()
	}
	return n, err
}

// reset marks the start of the next message.
func (m *meter) reset() {
	if m.isLarge {
		m.large.Release(1)
	}
	m.size, m.isLarge = 0, false
}

func (m *meter) Close() error {
	m.reset()
	return m.body.Close()
}
