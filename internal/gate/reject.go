package gate

import (
	"errors"

	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// Reject refuses a message that cannot be judged, for the reason in its Err. No mode lets one pass.
func (g *Gate) Reject(m wire.Message, fromServer bool) Decision {
	entry := audit.Entry{Method: "invalid", ID: m.ID.Raw(), Outbound: fromServer}
	if m.Kind == wire.Reply {
		entry.Method = replyMethod
	}
	return g.decide(entry, func(c *decider) Decision {
		return c.conclude(entry, refusal(protocolRule, rejectionMessage(m.Err, fromServer)))
	})
}

// RejectionReply returns the error that a request gets when it, or its reply, cannot be judged.
func RejectionReply(id []byte, cause error, fromServer bool) []byte {
	code := wire.CodeInvalidRequest
	if id == nil && errors.Is(cause, wire.ErrSyntax) {
		code = wire.CodeParse
	}
	return wire.ErrorReply(id, code, "[mcpwall] "+rejectionMessage(cause, fromServer), nil)
}

func rejectionMessage(cause error, fromServer bool) string {
	if fromServer {
		return "The server's message was refused: " + cause.Error()
	}
	return "The client's message was refused: " + cause.Error()
}
