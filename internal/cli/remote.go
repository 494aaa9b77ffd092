package cli

import (
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/endpoint"
	"github.com/mcpwall/mcpwall/internal/oauth"
	"github.com/mcpwall/mcpwall/internal/upstream"
	"github.com/mcpwall/mcpwall/internal/upstream/remote"
)

// remoteFlags say how to reach a remote server. The URL and the headers may hold tokens.
type remoteFlags struct {
	url     string
	headers []string
	timeout time.Duration
}

func (f *remoteFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.url, "url", "", "guard the remote server at `URL` instead of a command")
	cmd.Flags().StringArrayVar(&f.headers, "header", nil, "send `'NAME: VALUE'` to the remote server; ${VAR} is read from the environment (repeatable)")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 10*time.Minute, "how long the remote server may be silent about a call")
}

// host returns the part of the URL that can be shown and stored, or "" if the URL is not valid.
func (f *remoteFlags) host() string {
	server, err := endpoint.New(f.url, nil)
	if err != nil {
		return ""
	}
	return server.URL().Hostname()
}

func (f *remoteFlags) connect(name string, maxMessageBytes int) (upstream.Conn, error) {
	if f.timeout <= 0 {
		return nil, errors.New("--timeout must be more than zero, such as 90s or 30m")
	}
	server, err := endpoint.New(f.url, f.headers)
	if err != nil {
		return nil, err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	return remote.New(remote.Options{
		Server: server, Account: oauth.Open(home, server), Name: name,
		MaxMessageBytes: maxMessageBytes, Timeout: f.timeout, Warn: warn,
	}), nil
}
