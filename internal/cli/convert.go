package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice-gitops/sluice/internal/manifest"
	"github.com/sluice-gitops/sluice/internal/report"
	"github.com/sluice-gitops/sluice/internal/strimzi"
)

func (a *app) convertCommand() *cobra.Command {
	var (
		input   inputFlags
		options strimzi.Options
	)
	cmd := &cobra.Command{
		Use:   "convert -f PATH",
		Short: "Print manifests for Strimzi's KafkaTopics and KafkaUsers",
		Long: `Print sluice manifests for Strimzi's KafkaTopics and KafkaUsers, with their ACLs and quotas.
It connects to nothing. The label strimzi.io/cluster becomes clusterRef.

What has no equivalent is listed with its file and line, on stderr and as comments in the YAML.
With -o json the manifests are one List, and only stderr has the listing.

Passwords stay as they are. Topics, ACLs and users get deletionPolicy: Orphan, and nothing prunes.
Stop Strimzi's Topic and User Operators before you delete their resources: see docs/migrating/strimzi.md.`,
		Example: `  sluice convert -f strimzi -R > kafka.yaml
  kubectl get kafkatopics.kafka.strimzi.io,kafkausers.kafka.strimzi.io -n kafka -o yaml | sluice convert -f -
  sluice convert -f strimzi --passwords-from-env | sluice diff -f - -c cluster.yaml`,
	}
	input.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&options.Cluster, "cluster", "", "the cluster's `name`, for objects without the label strimzi.io/cluster")
	flags.Int32Var(&options.Partitions, "default-partitions", 1, "the brokers' num.partitions: the `number` for topics that set none")
	flags.BoolVar(&options.PasswordsFromEnv, "passwords-from-env", false, "name a variable for each password, for the CLI, in place of its Secret")
	cmd.RunE = func(*cobra.Command, []string) error {
		switch {
		case flags.Changed("cluster") && strings.TrimSpace(options.Cluster) == "":
			return errors.New("--cluster is empty: name the KafkaCluster")
		case options.Partitions < 1:
			return errors.New("--default-partitions: write at least 1")
		}
		return a.convert(input, options)
	}
	return cmd
}

func (a *app) convert(input inputFlags, options strimzi.Options) error {
	result, err := strimzi.Convert(manifest.Input{Paths: input.paths, Recursive: input.recursive, Stdin: a.stdin}, options)
	if err != nil {
		return err
	}
	resources := result.Resources()
	l := &loading{app: a, problems: result.Notices()}
	if l.requireResources(input, len(resources)); l.failed() {
		return l.problems
	}
	a.print.Notices(l.problems)
	text := result.YAML()
	switch {
	case a.print.Format == report.Markdown:
		return a.print.Document(conversion{text, len(resources)})
	case a.print.Format == report.JSON || report.HoldsCommand(string(text)):
		return a.printManifests(resources) // without the comments, which stderr has
	}
	if _, err := a.print.Out.Write(text); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

// conversion is the YAML with its comments, as a document to read.
type conversion struct {
	yaml      []byte
	resources int
}

// Human ends with the line that Markdown shows as the result.
func (c conversion) Human() string {
	return fmt.Sprintf("%s\nResources converted: %d.", c.yaml, c.resources)
}
