// Command kubectl-sluice is the kubectl plugin with which people review what sluice proposes.
package main

import (
	"os"

	_ "k8s.io/client-go/plugin/pkg/client/auth" // kubeconfigs with an oidc auth-provider

	"github.com/sluice-gitops/sluice/internal/plugin"
)

func main() { os.Exit(plugin.Main()) }
