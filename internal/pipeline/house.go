package pipeline

import (
	"slices"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	kafkaapi "github.com/sluice-gitops/sluice/api/kafka/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/base/parallel"
	"github.com/sluice-gitops/sluice/internal/pipeline/rules"
	"github.com/sluice-gitops/sluice/internal/text/diag"
)

// judgement is what house rules make of a resource. It lasts until the resource is reloaded.
type judgement struct {
	// alone are the breaches of the rules that need nothing but the resource.
	alone []rules.Breach
	// size is that of its topic. resizes is set if an existing one is to grow to that.
	size    rules.Totals
	resizes bool
	// onTotals are those of the other rules, as of these totals.
	onTotals []rules.Breach
	totals   *[2]rules.Totals
}

// declared returns the resource as house rules see it.
func (c *Candidate) declared() api.Resource { return rules.WithDefaults(c.Rendered(), c.cluster.Spec) }

// subjectToRules reports whether the resource asks for something. Its mode does not matter, and retiring it is never denied.
func (c *Candidate) subjectToRules() bool {
	return len(c.cluster.House) > 0 && !c.Refused() && !c.Owner.Absent && !c.Owner.Skipped && !c.terminating()
}

// judgeByRules notes which rules each resource breaks. Of those that raise a namespace's totals, the earlier have the better right.
func judgeByRules(candidates []*Candidate) {
	var judged, fresh []*Candidate
	for _, c := range candidates {
		if c.subjectToRules() {
			judged = append(judged, c)
			if c.judgement == nil {
				fresh = append(fresh, c)
			}
		}
	}
	parallel.OnCores(len(fresh), func(i int) { fresh[i].judgeAlone() })
	if slices.ContainsFunc(judged, func(c *Candidate) bool { return c.cluster.House.HasTotals() }) {
		judgeTotals(candidates, judged)
	}
	for _, c := range judged {
		for _, breach := range slices.Concat(c.judgement.alone, c.judgement.onTotals) {
			if breach.Effect == kafkaapi.Warn {
				c.RuleWarnings = append(c.RuleWarnings, c.Owner.Problem(diag.Warning, "", breach.Message))
			} else {
				c.RuleDenied = append(c.RuleDenied, c.Owner.Problem(diag.Error, "", breach.Message))
				c.setStanding()
			}
		}
	}
}

func (c *Candidate) judgeAlone() {
	r := c.declared()
	c.judgement = &judgement{alone: c.cluster.House.OnResource(rules.NewSubject(r))}
	if t, isTopic := r.(*api.KafkaTopic); isTopic {
		c.judgement.size, c.judgement.resizes = sizeOf(t.Spec.Partitions), !ignores(t, api.FieldPartitions)
	}
}

func sizeOf(partitions int32) rules.Totals {
	return rules.Totals{Topics: 1, Partitions: int64(partitions)}
}

func ignores(t *api.KafkaTopic, field string) bool {
	return t.Spec.Drift != nil && slices.Contains(t.Spec.Drift.IgnoreFields, field)
}

// existing returns the size of the topic that the operator has seen. It counts whatever the spec now says.
func (c *Candidate) existing() rules.Totals {
	if t, isTopic := c.Resource.(*api.KafkaTopic); isTopic && c.stored() && t.Status.ObservedTopic != nil && t.Status.ObservedTopic.Partitions > 0 {
		return sizeOf(t.Status.ObservedTopic.Partitions)
	}
	return rules.Totals{}
}

// raise returns what the resource would add to its namespace.
func (c *Candidate) raise() rules.Totals {
	switch j, has := c.judgement, c.existing(); {
	case denies(j.alone):
	case has.Topics == 0:
		return j.size
	case j.resizes:
		return rules.Totals{Partitions: max(j.size.Partitions-has.Partitions, 0)}
	}
	return rules.Totals{}
}

func judgeTotals(all, judged []*Candidate) {
	budgets := budgets{}
	for _, c := range all {
		budgets.of(c.Owner.Namespace).has(c.existing())
	}
	for _, c := range judged {
		budgets.of(c.Owner.Namespace).wants(c.raise())
	}
	for _, c := range judged {
		budgets.of(c.Owner.Namespace).spend(c.raise(), func(whole, reached rules.Totals) []rules.Breach {
			j, totals := c.judgement, [2]rules.Totals{whole, reached}
			if j.totals == nil || *j.totals != totals {
				j.onTotals, j.totals = c.cluster.House.OnTotals(rules.NewSubject(c.declared()), whole, reached), new(totals)
			}
			return j.onTotals
		})
	}
}

func denies(breaches []rules.Breach) bool {
	return slices.ContainsFunc(breaches, func(b rules.Breach) bool { return b.Effect == kafkaapi.Deny })
}

// budget is the size of one namespace: used is what exists or has been allowed so far, and whole all that is asked for.
type budget struct {
	used, whole rules.Totals
	// uncounted says why what exists is not all known.
	uncounted error
}

type budgets map[string]*budget

func (bs budgets) of(namespace string) *budget {
	if bs[namespace] == nil {
		bs[namespace] = &budget{}
	}
	return bs[namespace]
}

func (b *budget) has(size rules.Totals)    { b.used, b.whole = b.used.Plus(size), b.whole.Plus(size) }
func (b *budget) wants(raise rules.Totals) { b.whole = b.whole.Plus(raise) }

// spend has a raise judged, as rules.Set.OnTotals takes it, and counts it unless it is denied.
func (b *budget) spend(raise rules.Totals, judge func(whole, reached rules.Totals) []rules.Breach) {
	var reached rules.Totals
	if raise != reached {
		reached = b.used.Plus(raise)
	}
	if breaches := judge(b.whole, reached); !denies(breaches) {
		b.used = b.used.Plus(raise)
	}
}
