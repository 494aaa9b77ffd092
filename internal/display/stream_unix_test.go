//go:build unix

package display

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
)

func TestAStreamCountsWhatNobodyRead(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	const lines = 5000
	stream, line := NewStream(writer), strings.Repeat("x", 99)+"\n"
	for range lines {
		fmt.Fprint(stream, line)
	}
	kept := make([]byte, (lines-stream.dropped)*len(line))
	if _, err := io.ReadFull(reader, kept); err != nil || strings.ReplaceAll(string(kept), line, "") != "" {
		t.Fatalf("the lines before the pipe was full are not whole: %v", err)
	}

	fmt.Fprintln(stream, "next")
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	want := fmt.Sprintf("mcpwall: lines left out here while nobody was reading: %d\nnext\n", lines-len(kept)/len(line))
	if rest, _ := io.ReadAll(reader); string(rest) != want {
		t.Errorf("got %q, want %q", rest, want)
	}
}
