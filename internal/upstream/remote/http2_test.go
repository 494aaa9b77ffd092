package remote

import (
	"crypto/tls"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"
)

// Left to itself, net/http answers this reset by sending the request again.
func TestHTTP2ResetDoesNotRepeatACall(t *testing.T) {
	var requests atomic.Int32
	reset := func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
		_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
		framer := http2.NewFramer(conn, conn)
		for err := framer.WriteSettings(); err == nil; {
			var frame http2.Frame
			frame, err = framer.ReadFrame()
			if data, ok := frame.(*http2.DataFrame); ok && data.StreamEnded() {
				requests.Add(1)
				err = framer.WriteRSTStream(data.StreamID, http2.ErrCodeProtocol)
			}
		}
	}
	r := newRig(t, visit.plain, func(r *rig, o *Options) {
		r.server.EnableHTTP2 = true
		r.server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": reset}
		r.server.StartTLS()
		o.Server = r.endpoint("/mcp")
		o.Server.Transport = r.server.Client().Transport
	})
	r.wantError(tool(1, "t"), "the tool may have run")
	if n := requests.Load(); n != 1 {
		t.Errorf("the server got the call %d times", n)
	}
}
