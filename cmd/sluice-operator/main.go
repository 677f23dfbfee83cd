// Command sluice-operator keeps Apache Kafka in line with resources in Kubernetes.
package main

import (
	"fmt"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/sluice-gitops/sluice/internal/operator"
)

func main() {
	if err := operator.Command().ExecuteContext(signals.SetupSignalHandler()); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(2)
	}
}
