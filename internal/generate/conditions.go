package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
)

// constantKinds are the starts of the names of the constants that the page lists.
var constantKinds = []string{"Condition", "Reason", "Code"}

func conditionsPage(apiDir string) ([]byte, error) {
	p := newPage("Conditions", "the comments on the constants in api/",
		"The conditions, reasons and error codes in the statuses and events that the operator writes. [Fields](fields.md) has the rest of each status.")
	for _, section := range []struct{ title, dir string }{
		{"Kafka resources", "gitops/v1alpha1"}, {"Approvals", "supervisor/v1alpha1"}, {"Syncs", "configsync/v1beta1"},
	} {
		p.paragraph("## " + section.title)
		paths, err := filepath.Glob(filepath.Join(apiDir, section.dir, "*.go"))
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
			if err != nil {
				return nil, err
			}
			for _, decl := range file.Decls {
				if block, ok := decl.(*ast.GenDecl); ok && block.Tok == token.CONST {
					if err := p.constants(block); err != nil {
						return nil, fmt.Errorf("%s: %w", path, err)
					}
				}
			}
		}
	}
	return p.Bytes(), nil
}

// constants writes a block's comment, and a row for each of its conditions, reasons or codes.
func (p *page) constants(block *ast.GenDecl) error {
	for _, head := range constantKinds {
		var rows [][]string
		for _, spec := range block.Specs {
			constant, ok := spec.(*ast.ValueSpec)
			if !ok || !strings.HasPrefix(constant.Names[0].Name, head) || len(constant.Values) != 1 {
				continue
			}
			value, ok := constant.Values[0].(*ast.BasicLit)
			if !ok || constant.Doc == nil {
				return fmt.Errorf("%s needs a literal value and a comment of its own", constant.Names[0].Name)
			}
			rows = append(rows, []string{code(strings.Trim(value.Value, `"`)), prose(constant.Doc.Text())})
		}
		if len(rows) > 0 {
			p.paragraph(prose(block.Doc.Text()))
			p.table(rows, head, "Meaning")
		}
	}
	return nil
}
