// Outrigger is a progressive-delivery controller for Kubernetes, and its command line.
package main

import (
	"os"

	"github.com/outrigger-cd/outrigger/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
