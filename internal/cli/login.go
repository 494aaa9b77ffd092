package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/setup"
	"github.com/mcpwall/mcpwall/internal/upstream/remote/endpoint"
	"github.com/mcpwall/mcpwall/internal/upstream/remote/oauth"
)

const loginTimeout = 10 * time.Minute

func newLoginCommand() *cobra.Command {
	var options oauth.LoginOptions
	var noBrowser bool
	cmd := &cobra.Command{
		Use:   "login NAME|URL",
		Short: "Sign in to a remote server",
		Args:  oneArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			account, host, err := findAccount(args[0])
			if err != nil {
				return err
			}
			options.ClientSecret, err = endpoint.Expand(options.ClientSecret)
			if err != nil {
				return fmt.Errorf("--client-secret: %w", err)
			}
			if options.ClientSecret != "" && options.ClientID == "" {
				return errors.New("--client-secret needs --client-id")
			}
			options.Browse = func(address string) {
				fmt.Printf("To sign in to %s, open this page:\n\n  %s\n\n", host, display.Line(address))
				if !noBrowser {
					openBrowser(address)
				}
			}
			tooLate := fmt.Errorf("the browser did not come back within %v", loginTimeout)
			ctx, cancel := context.WithTimeoutCause(cmd.Context(), loginTimeout, tooLate)
			defer cancel()
			if err := account.Login(ctx, options); err != nil {
				return err
			}
			fmt.Printf("Signed in to %s. If a client shows the server as failed, reconnect it there.\n", host)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.ClientID, "client-id", "",
		"the `ID` of an OAuth client that you registered, or the URL of its metadata document")
	flags.StringVar(&options.ClientSecret, "client-secret", "",
		"that client's `SECRET`; write '${VAR}' to read it from the environment")
	flags.StringVar(&options.RedirectURL, "redirect-url", "",
		"the loopback `URL` that the browser comes back to (default: a free port)")
	flags.StringSliceVar(&options.Scopes, "scope", nil, "ask for `SCOPE` instead of what the server names (repeatable)")
	flags.StringVar(&options.AcceptIssuer, "accept-issuer", "",
		"go on although the authorization server calls itself `ISSUER`, which is not its address")
	flags.BoolVar(&noBrowser, "no-browser", false, "only print the page's address")
	return cmd
}

func newLogoutCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "logout NAME|URL",
		Short: "Delete the stored sign-in to a remote server",
		Args:  oneArgument,
		RunE: func(_ *cobra.Command, args []string) error {
			account, host, err := findAccount(args[0])
			if err != nil {
				return err
			}
			found, err := account.Logout()
			if err != nil {
				return err
			}
			if found {
				fmt.Printf("Signed out of %s.\n", host)
			} else {
				fmt.Printf("Not signed in to %s.\n", host)
			}
			return nil
		},
	}
}

// findAccount returns the account for a URL or a server's name, and the host to show.
func findAccount(target string) (*oauth.Account, string, error) {
	home, err := app.Home()
	if err != nil {
		return nil, "", err
	}
	server, err := setup.FindRemote(home, target, warn)
	if err != nil {
		return nil, "", err
	}
	return oauth.Open(home, server), display.Line(server.Host()), nil
}

// openBrowser tries to show a page whose address has been printed, so failing is no error.
// No shell sees the address, which the server chose.
func openBrowser(address string) {
	cmd := exec.Command("xdg-open", address)
	switch browser := os.Getenv("BROWSER"); {
	case browser != "":
		cmd = exec.Command(browser, address)
	case runtime.GOOS == "darwin":
		cmd = exec.Command("open", address)
	case runtime.GOOS == "windows":
		cmd = exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	}
	_ = cmd.Start()
}
