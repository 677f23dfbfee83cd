// Command generate writes what is derived from the CRDs and the code: the JSON Schema that
// `sluice schema` prints, and the pages of docs/reference. It runs after controller-gen.
package main

//go:generate go run . ../..

import (
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: generate ROOT-OF-THE-REPOSITORY")
		os.Exit(2)
	}
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(root string) error {
	kinds, err := readKinds(filepath.Join(root, "deploy", "crds"))
	if err != nil {
		return err
	}
	for name, content := range map[string]func() ([]byte, error){
		"internal/starter/schema.json": func() ([]byte, error) { return editorSchema(kinds) },
		"docs/reference/fields.md":     func() ([]byte, error) { return fieldsPage(kinds), nil },
		"docs/reference/commands.md":   func() ([]byte, error) { return commandsPage(programs()), nil },
		"docs/reference/conditions.md": func() ([]byte, error) { return conditionsPage(filepath.Join(root, "api")) },
		"docs/reference/metrics.md":    metricsPage,
	} {
		data, err := content()
		if err == nil {
			err = os.WriteFile(filepath.Join(root, name), data, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
