package scan

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"slices"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
	"github.com/mcpwall/mcpwall/internal/scan/regex"
	"github.com/mcpwall/mcpwall/internal/scan/secret"
)

const (
	minDecoded = 12 // Fewer bytes of text in a row turn up by chance when any data is decoded.
	minWrapped = 60 // The programs base64 and xxd break their lines no sooner than this.
)

var (
	base64Run = ascii.Run{Set: ascii.SetOf("0-9A-Za-z+/_-"), Len: minDecoded * 4 / 3}
	hexRun    = ascii.Run{Set: ascii.SetOf("0-9A-Fa-f"), Len: minDecoded * 2}
	textRun   = ascii.Run{Set: ascii.SetOf(" -~\t\n\r"), Len: minDecoded}
	wordBytes = ascii.SetOf("!#-~")
)

// A decoder searches what the encoded parts of one text spell.
type decoder struct {
	scanner        *Scanner
	mode           Mode
	budget         *regex.Budget
	isCursor       bool
	encoded, plain []byte
	found          []Finding
	err            error
}

// searchEncoded returns the parts of the text that spell a secret in base64, hex or percent encoding.
func (p *pass) searchEncoded(key string) ([]Finding, error) {
	text := p.withoutLinkSignatures()
	d := decoder{scanner: p.scanner, mode: p.mode, budget: p.budget, isCursor: secret.IsPosition(key)}
	d.runs(text, &base64Run, d.base64)
	d.runs(text, &hexRun, d.hex)
	d.percent(text)
	return d.found, d.err
}

// withoutLinkSignatures blanks the credentials of presigned links. Decoding takes a link apart,
// and they would then be found again without it.
func (p *pass) withoutLinkSignatures() []byte {
	if !slices.ContainsFunc(p.secrets.Found, p.signsLink) {
		return p.text
	}
	text := slices.Clone(p.text)
	for _, span := range p.secrets.Found {
		if p.signsLink(span) {
			clear(text[span.Start:span.End])
		}
	}
	return text
}

// runs puts each run of text, which may be wrapped over lines, into d.encoded and calls search.
func (d *decoder) runs(text []byte, run *ascii.Run, search func(start, end int)) {
	for start, end := run.Index(text, 0), 0; start >= 0; start = run.Index(text, end) {
		d.encoded = d.encoded[:0]
		for line := start; ; {
			end = run.Set.Skip(text, line)
			d.encoded = append(d.encoded, text[line:end]...)
			rest := bytes.TrimPrefix(bytes.TrimPrefix(text[end:], []byte("\r")), []byte("\n"))
			next := len(text) - len(rest)
			if end-line < minWrapped || next == end || next == len(text) || !run.Set.Has(text[next]) {
				break
			}
			line = next
		}
		search(start, end)
	}
}

// base64 tries each alignment, since the run may begin with letters that are not part of the encoding.
func (d *decoder) base64(start, end int) {
	for i, c := range d.encoded {
		switch c {
		case '-':
			d.encoded[i] = '+'
		case '_':
			d.encoded[i] = '/'
		}
	}
	for skip := range 4 {
		whole := d.encoded[skip:]
		if len(whole)%4 == 1 {
			whole = whole[:len(whole)-1]
		}
		d.plain, _ = base64.RawStdEncoding.AppendDecode(d.plain[:0], whole) // Every byte is of the alphabet.
		if d.search(start, end) {
			return
		}
	}
}

// hex tries both alignments, for the same reason.
func (d *decoder) hex(start, end int) {
	for skip := range 2 {
		d.plain, _ = hex.AppendDecode(d.plain[:0], d.encoded[skip:]) // An odd digit at the end is left out.
		if d.search(start, end) {
			return
		}
	}
}

// percent searches each word that holds a %XX. Unlike net/url, it reads on past a stray %.
func (d *decoder) percent(text []byte) {
	for end := 0; ; {
		i := bytes.IndexByte(text[end:], '%')
		if i < 0 {
			return
		}
		start := wordBytes.SkipBack(text, end+i)
		end = wordBytes.Skip(text, end+i)
		d.plain = d.plain[:0]
		for i := start; i < end; i++ {
			if text[i] == '%' && i+2 < end && hexRun.Set.Has(text[i+1]) && hexRun.Set.Has(text[i+2]) {
				d.plain, _ = hex.AppendDecode(d.plain, text[i+1:i+3])
				i += 2
			} else {
				d.plain = append(d.plain, text[i])
			}
		}
		if len(d.plain) < end-start {
			d.search(start, end)
		}
	}
}

// search reports whether the text in d.plain holds a secret, and then records the span that encodes it.
func (d *decoder) search(start, end int) bool {
	for from, to := textRun.Index(d.plain, 0), 0; from >= 0 && d.err == nil; from = textRun.Index(d.plain, to) {
		to = textRun.Set.Skip(d.plain, from)
		inner := pass{scanner: d.scanner, mode: d.mode, budget: d.budget, text: d.plain[from:to]}
		var found []Finding
		found, d.err = inner.run("")
		for _, f := range found {
			// A server's cursor is often base64 of its own state, with names such as "token" in it.
			if !d.isCursor || f.Kind != secret.NamedSecret {
				d.found = append(d.found, Finding{Start: start, End: end, Kind: f.Kind})
				return true
			}
		}
	}
	return false
}
