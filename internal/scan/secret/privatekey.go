package secret

import (
	"bytes"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

const (
	// A key's lines are runs of base64. What lies between them is not read, so it may be
	// line numbers, indentation, quotes, escaped line ends, a file name from grep, or PEM headers.
	minKeyLine = 24
	maxKeyGap  = 200
	maxTitle   = 48 // of a marker, on either side of its literal

	puttyMarker = "Private-Lines:"
	// encodedMarker is "-----BEGIN" in base64, as kubeconfig files and Kubernetes secrets hold keys.
	encodedMarker = "LS0tLS1CRUdJTi"
)

var keyMarkers = []string{"PRIVATE KEY", "OpenVPN Static key", puttyMarker, encodedMarker}

// privateKey examines a marker that may begin or end a private key.
func (s *Search) privateKey(text []byte, literal string, at int) {
	end := at + len(literal)
	switch {
	case string(text[at:end]) != literal:
	case literal == encodedMarker:
		if isEncodedKey(text[at:]) {
			s.add(privateKey, at, base64s.Skip(text, at), true)
		}
	case literal == puttyMarker:
		if first, last, _ := keyLines(text, end); last > 0 {
			s.add(privateKey, first, last, true)
		}
	default:
		start, end, begins := markerAround(text, at)
		if end == 0 {
			return
		}
		if !begins { // The top of the key is cut off.
			floor := s.done[privateKey]
			if first := keyLinesBefore(text[floor:max(start, floor)]); first >= 0 {
				s.add(privateKey, floor+first, end, true)
			}
		} else if _, last, closing := keyLines(text, end); last > 0 {
			s.add(privateKey, start, max(last, closing), true)
		}
		s.done[privateKey] = max(s.done[privateKey], end)
	}
}

// markerAround returns the "-----BEGIN …-----" or "-----END …-----" around text[at]. Its end is 0 if there is none.
func markerAround(text []byte, at int) (start, end int, begins bool) {
	const dashes = "----" // SSH2 has four dashes, and the others five.
	floor := max(at-maxTitle, 0)
	open := bytes.LastIndex(text[floor:at], []byte(dashes))
	shut := bytes.Index(text[at:min(len(text), at+maxTitle)], []byte(dashes))
	if open < 0 || shut < 0 {
		return 0, 0, false
	}
	start, end = floor+open, at+shut+len(dashes)
	title := bytes.TrimLeft(text[start:at], "- ")
	begins = bytes.HasPrefix(title, []byte("BEGIN "))
	if !begins && !bytes.HasPrefix(title, []byte("END ")) {
		return 0, 0, false
	}
	if ascii.At(text, start-1) == '-' {
		start--
	}
	if ascii.At(text, end) == '-' {
		end++
	}
	return start, end, begins
}

func isShortKeyLine(run []byte) bool {
	return len(run) > 4 && !consistsOf(run, &digits) && wordiness(run) < randomBelow
}

// isKeyLine reports whether run is key material. Zeros, as OpenSSH keys have them, are written AAAA.
func isKeyLine(run []byte) bool {
	return len(run) >= minKeyLine && wordiness(run) < proseAbove && !isFiller(run) || len(run) >= 60 && run[0] == 'A'
}

// keyLines returns the start and end of the key material that follows text[at], and the end of its closing
// marker. Each is 0 if there is none.
func keyLines(text []byte, at int) (first, last, closing int) {
	short := 0 // This is the end of what may be the last, short line of a key that is cut off.
	for i := at; i < min(len(text), max(at, last)+maxKeyGap); i++ {
		if ascii.HasPrefix(text[i:], "----") || text[i] == 'P' && ascii.HasPrefix(text[i:], "Private-MAC") {
			if _, end, begins := markerAround(text, min(i+len("----- END "), len(text))); end > i && !begins {
				closing = end
			}
			break
		}
		end := base64s.Skip(text, i)
		if run := text[i:end]; isKeyLine(run) {
			last, short = end, 0
			if first == 0 {
				first = i
			}
		} else if short == 0 && last > 0 && i-last < 16 && isShortKeyLine(run) {
			short = end
		}
		i = max(i, end-1)
	}
	return first, max(last, short), closing
}

// keyLinesBefore returns where the key material at the end of text starts, or -1.
func keyLinesBefore(text []byte) int {
	first := len(text)
	for i := len(text); i > max(first-maxKeyGap, 0) && !bytes.HasSuffix(text[:i], []byte("----")); i-- {
		start := base64s.SkipBack(text, i)
		if isKeyLine(text[start:i]) {
			first = start
		}
		i = min(i, start+1)
	}
	if first == len(text) {
		return -1
	}
	return first
}

// isEncodedKey reports whether the base64 that text starts with has "PRIVATE KEY" in its title, at any alignment.
func isEncodedKey(text []byte) bool {
	titles := []string{"UFJJVkFURSBL", "BSSVZBVEUgS0", "QUklWQVRFIEt"}
	return base64s.Skip(upTo(text, 100), 0) == 100 && ascii.ContainsAny(upTo(text, 56), titles)
}
