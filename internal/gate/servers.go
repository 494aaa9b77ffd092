package gate

import (
	"github.com/mcpwall/mcpwall/internal/policy"
	"github.com/mcpwall/mcpwall/internal/state/audit"
)

// startMethod is the method that the log gives to the start of a server.
const startMethod = "start"

// JudgeStart decides whether the proxy may start a server, or connect to a remote one.
func (g *Gate) JudgeStart(server policy.Server) Decision {
	return g.judgeServer(audit.Entry{Method: startMethod}, server)
}

// JudgeServerOfCall decides whether a call may go to a server that no proxy guards.
func (g *Gate) JudgeServerOfCall(server policy.Server, call policy.Call, id []byte) Decision {
	return g.judgeServer(audit.Entry{Method: call.Method, Tool: call.Tool, ID: id}, server)
}

// judgeServer logs only a server that is not listed.
func (g *Gate) judgeServer(entry audit.Entry, server policy.Server) Decision {
	return g.decide(entry, func(c *decider) Decision {
		d := Decision{Verdict: c.policy.JudgeServer(server)}
		if d.Action == policy.Allow {
			return d
		}
		if d.Action == policy.LogOnly {
			d.Would = policy.Deny.String()
		}
		d.Message = c.callMasker().Text(d.Message) // It quotes the server's URL or program.
		return c.conclude(entry, d)
	})
}
