// Command release makes the files of a release. Run it from the repository's root, as make dist does.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

type options struct {
	out, version string
	image        image
	platforms    platforms
	trimpath     bool
}

func main() {
	o := options{platforms: supported}
	flag.StringVar(&o.out, "out", "dist", "the `folder` to write to")
	flag.Var(&o.platforms, "platforms", "a `list` of what to build, or none for only the chart and install.yaml")
	flag.Var(&o.image, "image", "the operator's `image` in install.yaml: NAME, NAME:TAG or NAME@DIGEST (default sluice-operator, tagged with the version)")
	flag.StringVar(&o.version, "version", "", "the version of sources that are not in git, such as v1.2.3")
	flag.BoolVar(&o.trimpath, "trimpath", true, "keep this machine's paths out of the programs; false reuses more of go build's cache, and is not reproducible elsewhere")
	describe := flag.Bool("describe", false, "only print the version, the image tag and the commit")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, *describe)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, o options, describe bool) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("%q is no flag (see -h)", flag.Arg(0))
	}
	if _, err := os.Stat(chartDir); err != nil {
		return errors.New("run this from the repository's root")
	}
	s, err := identify(ctx, ".", o.version)
	if err != nil {
		return err
	}
	if describe {
		fmt.Println(s.version, s.imageTag(), s.commit)
		return nil
	}

	// Everything is made aside first, so that a failed run leaves the last release whole.
	if err := os.MkdirAll(o.out, 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(o.out, ".work-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	staged := filepath.Join(work, "files")
	if err := writeChart(staged, s, o.image); err != nil {
		return fmt.Errorf("%s: %w", chartDir, err)
	}
	b := &builder{source: s, dir: work, trimpath: o.trimpath, built: map[platform]bool{}}
	for _, p := range o.platforms {
		if err := writePackages(ctx, staged, b, p); err != nil {
			return fmt.Errorf("%s: %w", p, err)
		}
	}
	names, err := publish(staged, o.out)
	for _, name := range names {
		fmt.Println(filepath.Join(o.out, name))
	}
	return err
}
