//go:build unix

package upstream

import (
	"errors"
	"os"
	"testing"
)

func TestAHangupShowsBehindUnreadInput(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	_, err = writer.WriteString("unread\n")
	open := HungUp(reader)
	if err := errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	if closed := HungUp(reader); open || !closed {
		t.Errorf("hung up while open: %v; once closed: %v", open, closed)
	}
}
