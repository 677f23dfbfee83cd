package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/sluice-gitops/sluice/bench/estate"
)

// importScenario times an import into a new folder. Its floor is sluice verifying what was imported.
func importScenario(ctx context.Context, b *bench) ([]row, error) {
	const warmUps, runs = 5, 11
	if b.floorOnly {
		return nil, nil
	}
	var imports, verifies []sample
	measure := func(s site) error {
		e := estate.Estate{Size: b.topics}
		manifests, cluster, err := writeManifests(b.dir, s.proxy.Bootstrap(), e)
		if err != nil {
			return err
		}
		if _, err := b.sample(ctx, s, []string{b.sluice, "apply", "-f", manifests, "-c", cluster}); err != nil {
			return err
		}
		if err := checkEstate(ctx, s.kafka, e); err != nil {
			return err
		}
		for run := -warmUps; run < runs; run++ {
			imported, verified, err := b.importAndVerify(ctx, s, cluster)
			if err != nil {
				return err
			}
			if run >= 0 {
				imports, verifies = append(imports, imported), append(verifies, verified)
			}
		}
		return nil
	}
	for range b.rounds {
		log.Print("import: starting a broker")
		if err := onNewSite(ctx, measure); err != nil {
			return nil, err
		}
	}
	return []row{{
		title: "Import (floor: verifying its output)", sluice: summarise(imports), floor: summarise(verifies), maxRatio: 3, maxMemory: maxCLIMemory,
	}}, nil
}

func (b *bench) importAndVerify(ctx context.Context, s site, cluster string) (imported, verified sample, err error) {
	dir, err := os.MkdirTemp(b.dir, "import-")
	if err != nil {
		return imported, verified, err
	}
	time.Sleep(rest)
	if imported, err = b.sample(ctx, s, []string{b.sluice, "import", "cluster", "-c", cluster, "--output-dir", dir}); err != nil {
		return imported, verified, err
	}
	if err := checkImport(dir, estate.Estate{Size: b.topics}); err != nil {
		return imported, verified, err
	}
	time.Sleep(rest)
	verified, err = b.sample(ctx, s, []string{b.sluice, "verify", "-f", dir, "-R", "-c", cluster})
	return imported, verified, err
}

// checkImport fails unless each topic has its file, with its config and its clients.
func checkImport(dir string, e estate.Estate) error {
	for _, t := range e.Topics() {
		text, err := os.ReadFile(filepath.Join(dir, "default", "topics", t.Name+".yaml"))
		if err != nil {
			return err
		}
		for _, part := range []string{e.Configs()[estate.RetentionKey], t.Producer, t.Consumer, t.Group} {
			if !bytes.Contains(text, []byte(part)) {
				return fmt.Errorf("the import of %s lacks %s", t.Name, part)
			}
		}
	}
	return nil
}
