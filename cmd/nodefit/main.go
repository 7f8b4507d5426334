// Command nodefit gets nodes into an Azure Kubernetes Service cluster at the first try.
package main

import (
	"os"

	"github.com/nodefit/nodefit/internal/cli"
)

func main() { os.Exit(cli.Main()) }
