package match

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/mcpwall/mcpwall/internal/intent"
	"github.com/mcpwall/mcpwall/internal/intent/item"
)

// Host is a rule's `host:` matcher.
type Host struct{ in, notIn []hostPattern }

// A hostPattern is a range of addresses or, if that is not valid, a glob for names.
type hostPattern struct {
	addresses netip.Prefix
	name      Glob
	negated   bool
}

// NewHost compiles a `host:` matcher from globs, addresses and CIDR ranges.
func NewHost(in, notIn []string) (*Host, error) {
	m := &Host{}
	var err error
	m.in, err = compileEach(in, newHostPattern)
	if err != nil {
		return nil, err
	}
	m.notIn, err = compileEach(notIn, newHostPattern)
	return m, err
}

func newHostPattern(written string) (p hostPattern, err error) {
	body, negated := strings.CutPrefix(written, "!")
	p.negated = negated
	p.addresses, err = netip.ParsePrefix(body)
	if err == nil {
		if addr := p.addresses.Addr(); addr.Is4In6() && p.addresses.Bits() >= 96 {
			p.addresses = netip.PrefixFrom(addr.Unmap(), p.addresses.Bits()-96)
		}
		return p, nil
	}
	if addr, err := netip.ParseAddr(intent.HostName(strings.Trim(body, "[]"))); err == nil {
		p.addresses = netip.PrefixFrom(addr, addr.BitLen())
		return p, nil
	}
	if body == "" || body[0] == '.' || strings.ContainsAny(body, "/:@ ") {
		return p, fmt.Errorf(`bad host %q: write a name, an address or a range, such as "*.example.com" or `+
			`10.0.0.0/8, without scheme, port or path`, written)
	}
	parts := strings.Split(strings.TrimRight(strings.ToLower(body), "."), ".")
	for i, part := range parts {
		isInternational := strings.ContainsFunc(part, func(r rune) bool { return r > '~' })
		if isInternational && !strings.ContainsAny(part, globCharacters) {
			parts[i] = intent.HostName(part)
		}
	}
	p.name, err = NewNameGlob(strings.Join(parts, "."))
	return p, err
}

// Kind returns item.HostKind.
func (m *Host) Kind() item.Kind { return item.HostKind }

// Matches reports whether the matcher holds for a host.
func (m *Host) Matches(it *Item, mode Mode) bool {
	h := it.Item.(*item.Host)
	known := h.Known()
	if mode == All && !known {
		return false
	}
	addr, _ := netip.ParseAddr(h.Name) // the zero Addr is in no range
	holds := func(p hostPattern) bool {
		if p.negated && !known {
			return true
		}
		return (p.addresses.Contains(addr) || p.name.Match(h.Name)) != p.negated
	}
	included := len(m.in) == 0 || slices.ContainsFunc(m.in, holds)
	excluded := known && slices.ContainsFunc(m.notIn, holds)
	return included && !excluded
}

// MatchesName reports whether the matcher certainly holds for a host name in lower case, or an address.
func (m *Host) MatchesName(name string) bool {
	return m.Matches(&Item{Item: &item.Host{Name: name, Command: item.NoCommand}}, All)
}
