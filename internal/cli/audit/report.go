package audit

import (
	"fmt"
	"strings"

	"github.com/sluice-gitops/sluice/internal/cli/report"
	"github.com/sluice-gitops/sluice/internal/kinds"
	"github.com/sluice-gitops/sluice/internal/text/diag"
	"github.com/sluice-gitops/sluice/internal/text/wording"
)

// Heading starts each of this package's documents.
type Heading struct {
	Kind    string `json:"kind"`
	Cluster string `json:"cluster"`
	Sandbox bool   `json:"sandbox,omitempty"`
}

// Place names the cluster, for a title.
func (h Heading) Place() string {
	if h.Sandbox {
		return "cluster " + report.Text(h.Cluster) + " (sandbox)"
	}
	return "cluster " + report.Text(h.Cluster)
}

// Report is the result of an audit.
type Report struct {
	Heading
	Findings []Finding       `json:"findings"`
	Unknown  []Unknown       `json:"unknown"`
	Warnings report.Warnings `json:"warnings"`
	partial  bool
}

// NewReport puts together the findings, what could not be read, and all notices of the run.
func NewReport(cluster string, sandbox bool, findings []Finding, live *Live, notices diag.Problems) Report {
	return Report{
		Heading{"AuditOutput", cluster, sandbox}, append([]Finding{}, findings...), append([]Unknown{}, live.Unknown...), report.Warnings(notices),
		len(live.Notices.Of(diag.Warning)) > 0,
	}
}

type section struct{ title, remedy string }

var sections = map[Type]section{
	UndeclaredTopic:     {"Topics that no manifest declares", "declare them (sluice import cluster --include NAME), or retire them with ensure: Absent"},
	UndeclaredOverride:  {"Config overrides that no manifest declares", "add each key to config, to unsetConfig or to drift.ignoreFields"},
	UndeclaredACL:       {"ACLs that no manifest declares", "declare them, or remove them with access.exclusive or a KafkaAccessPolicy with ensure: Absent"},
	GrantToMissingTopic: {"Grants to topics that do not exist", "they hold for whoever makes such a topic next: make it, or remove them with ensure: Absent"},
	UndeclaredSubject:   {"Subjects that no manifest declares", "declare them (sluice import cluster --include NAME), or remove them with a KafkaSchema with ensure: Absent"},
	UndeclaredUser:      {"Credentials that no manifest declares", "declare them, or remove them with a KafkaUser with ensure: Absent"},
}

func sectionOf(f Finding) section {
	for _, k := range kinds.Standalone {
		if name := string(k.Family.Name()); f.Type == undeclaredOf(k) {
			remedy := "declare them, or remove them with a " + string(k.Kind) + " with ensure: Absent"
			if f.Field != "" {
				remedy = "add each key to config or to unsetConfig of a " + string(k.Kind)
			}
			return section{strings.ToUpper(name[:1]) + name[1:] + " that no manifest declares", remedy}
		}
	}
	return sections[f.Type]
}

// Human lists the findings by type.
func (r Report) Human() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Audit of %s\n", r.Place())
	for i, f := range r.Findings {
		if section := sectionOf(f); i == 0 || f.Type != r.Findings[i-1].Type {
			fmt.Fprintf(&b, "\n%s\n  (%s)\n", section.title, section.remedy)
		}
		fmt.Fprintf(&b, "  %s\n", report.Text(f.line()))
	}
	if len(r.Unknown) > 0 {
		b.WriteString("\nCould not be read\n")
	}
	for _, u := range r.Unknown {
		fmt.Fprintf(&b, "  %s: %s\n", report.Text(u.Target), report.Text(u.Error))
	}
	return b.String() + "\n" + r.summary()
}

func (f Finding) line() string {
	line := strings.TrimSpace(f.Target + " " + f.Field)
	if f.Value != "" {
		line += ": " + f.Value
	}
	if f.Resource != "" {
		line += "  (" + f.Resource + ")"
	}
	return line
}

// summary says "No findings" only of an audit that has seen everything.
func (r Report) summary() string {
	count := wording.Count(len(r.Findings), "finding")
	switch {
	case len(r.Unknown) > 0 || r.partial:
		return "Incomplete: " + count + " in the part that could be read."
	case len(r.Findings) == 0:
		return "No findings."
	}
	return count + "."
}
