// Command sluice plans and applies changes to Apache Kafka from YAML manifests.
package main

import (
	"os"

	"github.com/sluice-gitops/sluice/internal/cli"
)

func main() { os.Exit(cli.Main()) }
