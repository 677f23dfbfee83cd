package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	kafkaapi "github.com/sluice-gitops/sluice/api/kafka/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/cli/help"
	"github.com/sluice-gitops/sluice/internal/cli/importer"
	"github.com/sluice-gitops/sluice/internal/cli/report"
	"github.com/sluice-gitops/sluice/internal/core/compile"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/kinds"
	"github.com/sluice-gitops/sluice/internal/manifest"
	"github.com/sluice-gitops/sluice/internal/pipeline"
)

// importRequest is what import was asked for.
type importRequest struct {
	importer.Options
	connect connectFlags
	// declared are manifests that exist already.
	declared   inputFlags
	namespaces namespaceFlags
	dir        string
	overwrite  importer.Overwrite
}

func (a *app) importCommand() *cobra.Command {
	var req importRequest
	cmd := &cobra.Command{
		Use:   "cluster",
		Short: "Write manifests for what a cluster holds",
		Long: `Write manifests for a cluster's topics, access, schemas, quotas, users and broker defaults, and change nothing in it.
They verify clean. What they cannot express is listed, and left alone.
Without --output-dir they go to stdout, and the summary to stderr.

--exclude wins over --include. A glob matches a quota by its user, client ID or address. It matches an ACL or binding
on a topic, subject or connector by that name, and any other by its resource or its principal without User:. Subjects,
groups and transactional IDs come with their topic, though --exclude can leave out a subject.

A rule on a topic or prefix goes into the namespace of such a topic, and a principal's other rules join them if they
are all in one. The regex strategy prefers a group named namespace.

A kind that cannot be read is an error, but a cluster without an authorizer or a registry only gets a note. A symbolic
link in the way is an error. Files are replaced last, and after an error or Ctrl-C the new ones are removed.`,
		Example: "  sluice import cluster -c cluster.yaml --output-dir manifests\n  sluice import cluster -c cluster.yaml --include 'orders.*' > orders.yaml",
		Args:    help.NoArgs,
	}
	flags := cmd.Flags()
	req.connect.register(flags)
	req.namespaces.register(flags)
	flags.StringArrayVarP(&req.declared.paths, "filename", "f", nil, "a `path` to manifests whose applications are left out, with their internal topics (repeatable)")
	flags.BoolVarP(&req.declared.recursive, "recursive", "R", false, "also read subfolders of -f")
	flags.StringVar(&req.dir, "output-dir", "", "the `folder` to write a file per resource into")
	flags.Var(&req.overwrite, "overwrite", "when to replace a file that exists: never, changed or always")
	flags.Var(&req.Filter.Include, "include", "import only what matches (repeatable)")
	flags.Var(&req.Filter.Exclude, "exclude", "leave out what matches (repeatable)")
	flags.BoolVar(&req.Filter.IncludeInternal, "include-internal", false, "also import the topics __*, _schemas and _confluent*")
	flags.BoolVar(&req.Filter.SkipAppTopics, "skip-app-topics", false, "leave out the topics that Streams, Connect and MirrorMaker make")
	flags.BoolVar(&req.IncludeConnectingUser, "include-connecting-user", false, "also import the credential that sluice signs in with")
	flags.BoolVar(&req.SkipACLs, "skip-acls", false, "leave out ACLs")
	flags.BoolVar(&req.SkipSchemas, "skip-schemas", false, "leave out schemas")
	req.Skip = skipFlags(flags)
	flags.BoolVar(&req.SkipUsers, "skip-users", false, "leave out SCRAM users")
	flags.BoolVar(&req.SkipRoleBindings, "skip-role-bindings", false, "leave out role bindings")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		switch {
		case req.dir == "" && flags.Changed("output-dir"):
			return errors.New("--output-dir is empty: name a folder, or leave the flag out for stdout")
		case req.dir == "" && flags.Changed("overwrite"):
			return errors.New("--overwrite is about files: pass --output-dir too")
		}
		if req.Namespaces, err = req.namespaces.resolve(flags); err != nil {
			return err
		}
		return a.importCluster(cmd.Context(), req)
	}
	return group("import", "Turn a live cluster into manifests", cmd)
}

func (a *app) importCluster(ctx context.Context, req importRequest) error {
	defer a.begin("import")()
	t, err := a.chooseCluster(req.connect)
	if err != nil {
		return err
	}
	declared, err := a.declaredApplications(req.declared, t, req.connect.sandbox)
	if err != nil {
		return err
	}
	c, err := a.reach(ctx, t, request{connect: req.connect})
	if err != nil {
		return err
	}
	req.ClusterName, req.Cluster = t.name, c.spec
	req.Filter.Reserves, req.Filter.Declarable, req.Filter.Applications = c.spec.Reserves, true, declared.Applications
	a.doing("reading the cluster")
	live, err := importer.Read(ctx, c.Services, req.Options)
	if err := errors.Join(err, c.close()); err != nil {
		return err
	}
	a.doing("writing manifests")
	live.Forget(declared)
	result := importer.Build(live, req.Options)
	a.print.Notices(result.Notices)

	if req.dir != "" {
		written, err := importer.Write(ctx, req.dir, importer.Files(result.Resources), req.overwrite)
		if err != nil {
			return err
		}
		return a.print.Document(result.Summary(t.name, req.dir, written))
	}
	summary := result.Summary(t.name, "", nil)
	if err := a.printManifests(result.Resources, nil, func() []byte { return manifest.Stream(result.Resources) }, summary.Human()); err != nil {
		return err
	}
	aside := report.Printer{Out: a.print.Err}
	return aside.Document(summary)
}

// declaredApplications returns the claims of the applications in some manifests that name a cluster. The sandbox stands for any.
func (a *app) declaredApplications(in inputFlags, cluster target, sandbox bool) (*state.Claims, error) {
	if len(in.paths) == 0 {
		return &state.Claims{}, nil
	}
	l := a.loadingOf(in)
	l.offline = true
	applications := slices.DeleteFunc(l.manifests(in).Resources, func(doc resourceDoc) bool {
		return doc.Object.ResourceKind() != kafkaapi.KindApplication || !sandbox && doc.Object.Common().ClusterRef.Name != cluster.name
	})
	l.problems = append(l.problems, clusters{cluster.name: cluster.doc}.place(applications, nil)...)
	var candidates []*pipeline.Candidate
	for _, doc := range applications {
		at := state.Source{Position: doc.Position, Locate: doc.Locate}
		candidates = append(candidates, pipeline.FromFile(doc.Object, at, &pipeline.Cluster{Spec: cluster.spec}, compile.Inline{}, state.Consent{}))
	}
	claims := pipeline.Admit(candidates, nil)
	l.problems = append(l.problems, pipeline.Problems(candidates)...)
	return claims, l.finish()
}

// skipFlags adds a flag for leaving out each family that stands alone.
func skipFlags(flags *pflag.FlagSet) importer.Skip {
	skip := importer.Skip{}
	for _, k := range kinds.Standalone {
		family := k.Family.Name()
		skip[family] = flags.Bool(strings.TrimPrefix(importer.SkipFlag(family), "--"), false, "leave out "+string(family))
	}
	return skip
}
