// Mcpwall is a firewall for the Model Context Protocol.
package main

import (
	"os"

	"github.com/mcpwall/mcpwall/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
