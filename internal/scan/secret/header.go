package secret

import (
	"bytes"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// authScheme examines the credentials after "Bearer" or "Basic", whatever stands before.
func (s *Search) authScheme(text []byte, scheme string, at int) {
	a, ok := assignment{start: at + len(scheme)}, true
	if scheme == "bearer" {
		a, ok = readAssignment(text, a.start)
	}
	if !ok {
		return
	}
	value := text[a.start:valueEnd(upTo(text, a.start+sampleSize), a, false)]
	if len(value) < minRandom || isPlaceholder(value) || isPublic(value) {
		return
	}
	if scheme == "bearer" {
		isExpression := a.quote == 0 && isCode(value, ascii.At(text, a.start+len(value)), a)
		ok = len(value) >= minIssued && isRandom(value) && !isExpression
	} else {
		ok = bytes.Contains(decodeText(value), []byte(":")) && !isStockLogin(value)
	}
	if ok {
		s.addValue(authHeader, text, a.start, valueEnd(text, a, false))
	}
}

// cookieHeader examines what follows the word "cookie", which ends at text[end].
func (s *Search) cookieHeader(text []byte, end int) {
	if a, ok := readAssignment(text, end); ok && (a.assigned || a.quote != 0) {
		s.cookies(text, a.start)
	}
}

// cookieBytes are those of a cookie's name and value: anything visible but quotes, the backslash and the semicolon.
var cookieBytes = ascii.SetOf("!#-&(-:<-[]-~")

// cookies examines the name=value pairs at text[at:].
func (s *Search) cookies(text []byte, at int) {
	for {
		pairEnd := cookieBytes.Skip(text, at)
		name, _, isPair := bytes.Cut(text[at:pairEnd], []byte("="))
		s.done[cookie] = pairEnd
		if !isPair || len(name) == 0 {
			return
		}
		start := at + len(name) + 1
		isQuoted := ascii.At(text, start) == '"' && alnums.Has(ascii.At(text, start+1))
		if isQuoted {
			start++
		}
		end := valueEnd(text, assignment{start: start, quote: ';'}, false)
		value := text[start:end]
		if len(value) >= minCertain && isRandom(value) && !isPlaceholder(value) && !listed(" path domain ", name) {
			s.addValue(cookie, text, start, end)
		}
		if isQuoted && ascii.At(text, end) == '"' {
			end++
		}
		at = cookieBytes.Skip(text, max(end, pairEnd))
		s.done[cookie] = at
		if ascii.At(text, at) != ';' {
			return
		}
		at++
		if ascii.At(text, at) == ' ' {
			at++
		}
	}
}
