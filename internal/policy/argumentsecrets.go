package policy

import (
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// anySecret searches all of the call's arguments, once for all the rules that share a scanner.
func (j *callJudge) anySecret() argumentMatch {
	if j.scannedWith != j.scanner {
		j.secret = j.findSecret("", j.Arguments)
		if j.failure == nil {
			j.scannedWith = j.scanner
		}
	}
	return j.secret
}

// shortestSecretName spares a scan of each ordinary member name.
const shortestSecretName = 16

// findSecret searches a value to any depth. key is the name that it stands under.
func (j *callJudge) findSecret(key string, v wire.Value) argumentMatch {
	switch v.Kind() {
	case wire.Array:
		var previous []byte
		for element := range v.Items() {
			if m := j.findSecret(scan.ItemKey(key, previous), element); m.ok || j.failure != nil {
				return m
			}
			previous = element.Bytes()
		}
	case wire.Object:
		for name, member := range v.Members() {
			m := j.findSecret(name, member)
			if !m.ok && len(name) >= shortestSecretName {
				m = j.scanText("", []byte(name))
			}
			if m.ok || j.failure != nil {
				return m
			}
		}
	case wire.String, wire.Number:
		return j.scanText(key, TextOf(v))
	default:
	}
	return argumentMatch{}
}

func (j *callJudge) scanText(key string, text []byte) argumentMatch {
	found, err := j.scanner.Search(scan.InArgument, key, text, &j.regexTime)
	if err != nil {
		j.failure = err
	}
	if len(found) == 0 {
		return argumentMatch{}
	}
	return argumentMatch{true, found[0].Kind}
}
