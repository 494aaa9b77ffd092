package sandbox

import (
	"net"
	"os"
	"slices"

	"github.com/mcpwall/mcpwall/internal/upstream"
	"github.com/mcpwall/mcpwall/internal/upstream/child"
)

const sandboxExec = "/usr/bin/sandbox-exec"

func missing(network) []string {
	if _, err := os.Stat(sandboxExec); err != nil {
		return []string{"Neither files nor the network can be limited, because this macOS has no " + sandboxExec + "."}
	}
	return nil
}

func launch(p process) (upstream.Conn, error) {
	if sentences := missing(p.network); len(sentences) > 0 {
		if err := p.accept(sentences); err != nil {
			return nil, err
		}
		return child.StartCommand(p.command(p.program, p.args...))
	}
	port := 0
	if p.network != openNetwork {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, err
		}
		p.proxy.serve(listener)
		port = listener.Addr().(*net.TCPAddr).Port
		p.env = proxyEnvironment(p.env, port)
	}
	args := slices.Concat([]string{sandboxExec, "-p", profile(p.files, p.network, port), p.program}, p.args[1:])
	return child.StartCommand(p.command(sandboxExec, args...))
}
