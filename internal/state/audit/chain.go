package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
)

// A link ties an entry to what was written before it. An entry without one is unchained.
type link struct {
	seq     int    // the entry's number among the lines of its file that are not blank, from 1
	prev    string // the digest of the line before it; empty for the first
	prevDay string // in a file's first chained entry, the head of the days before
}

// after returns the link for the entry that follows a line with the given number.
func after(line []byte, seq int) link { return link{seq: seq + 1, prev: digest(line)} }

// digest returns the SHA-256 of a line without its ending.
func digest(line []byte) string {
	sum := sha256.Sum256(trimLine(line))
	return hex.EncodeToString(sum[:])
}

// seqOf returns the number in a line's link, which is 0 unless the line is a whole chained entry.
func seqOf(line []byte) int {
	if !bytes.Contains(line, []byte(`"seq"`)) { // This makes the search of an unchained log ten times as fast.
		return 0
	}
	if record, ok := parse(line); ok {
		return record.link.seq
	}
	return 0
}

// nextLink returns the link for an entry that is appended to a file of the given size, and whether
// the file has a chained entry yet. Torn lines and unchained entries are counted and covered like any other.
func nextLink(file io.ReaderAt, size int64) (next link, hasChain bool, err error) {
	next.seq = 1
	err = backward(file, size, maxLine, func(line []byte, _ int64) bool {
		if isBlank(line) {
			return true
		}
		if next.prev == "" {
			next.prev = digest(line)
		}
		seq := seqOf(line)
		next.seq += max(seq, 1)
		hasChain = seq > 0
		return !hasChain
	})
	return next, hasChain, err
}
