package impact

import (
	"cmp"
	"maps"
	"slices"

	ops "github.com/sluice-gitops/sluice/api/ops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/core/plan"
	"github.com/sluice-gitops/sluice/internal/domain/state"
	"github.com/sluice-gitops/sluice/internal/domain/topicconfig"
	"github.com/sluice-gitops/sluice/internal/domain/usage"
)

// defaultJudge assesses the change of a broker's default as that of its twin, on every topic that inherits it.
func defaultJudge(in plan.Inheritance) judge {
	twin := func(topic string, j topicconfig.Judgement) judge {
		return configJudge(plan.UpdateTopicConfig{Edit: state.ConfigEdit{Topic: topic, Key: in.Key, Value: in.To}, Judgement: j})
	}
	var heirs []judge
	for _, topic := range slices.Sorted(maps.Keys(in.Heirs)) {
		if j := in.Heirs[topic]; j.Effect <= max(in.Worst.Effect, topicconfig.Discards) {
			heirs = append(heirs, twin(topic, j))
		}
	}
	switch twin("", in.Worst).(type) {
	case discarding:
		return &discardingAll{inherited{in, heirs, &questions{logs: map[string]usage.LogQuery{}}}}
	case refusing:
		return &refusingAll{inherited{in, heirs, &questions{logs: map[string]usage.LogQuery{}}}}
	}
	return twin("", in.Worst)
}

// inherited is a change of a default whose impact has to be read from each topic.
type inherited struct {
	plan.Inheritance
	// judges are those of the topics that it affects. They have their own questions, since
	// a log is read for one cutoff and a change of the topic itself may ask for another.
	judges []judge
	own    *questions
}

func (i inherited) prepare(g *groundwork) {
	for _, j := range i.judges {
		j.prepare(g)
	}
}

func (i inherited) ask(e *evidence, q *questions) {
	for _, j := range i.judges {
		j.ask(e, i.own)
	}
	q.groups, q.apart = q.groups || i.own.groups, append(q.apart, i.own)
}

// each assesses the topics, and adds to f what is not particular to one.
func (i inherited) each(e *evidence, f *finding) []finding {
	view, parts := *e, make([]finding, len(i.judges))
	view.logs = i.own.answers
	view.arrange(slices.Sorted(maps.Keys(i.own.logs)))
	for n, j := range i.judges {
		j.assess(&view, &parts[n])
		f.Producers = append(f.Producers, parts[n].Producers...)
		for _, text := range parts[n].Inferred {
			f.infer(text)
		}
		if len(f.Unknown) < 2*maxCauses {
			f.Unknown, f.causes = appendAllNew(f.Unknown, parts[n].Unknown), appendAllNew(f.causes, parts[n].causes)
		}
	}
	if i.Err != nil {
		f.unread("the topics that inherit it", i.Err)
	}
	return parts
}

func appendAllNew(list, items []string) []string {
	for _, item := range items {
		list = appendNew(list, item)
	}
	return list
}

// refusingAll is a default that can refuse the clients of the topics that inherit it.
type refusingAll struct{ inherited }

func (r refusingAll) assess(e *evidence, f *finding) {
	if r.each(e, f); r.StopsKafka() {
		f.breaks(plan.MayStopKafka)
	}
	f.say("it reaches %s", counted(len(r.Heirs), "topic"))
	if len(f.Producers) > 0 {
		f.say("recent writers may be affected: %s", writeNames(f.Producers, len(f.Producers)))
	}
	if len(f.Unknown) > 0 {
		f.say("not all of their writers are known")
	} else if len(f.Producers) == 0 {
		f.say("no recent write shows where it may refuse one")
	}
}

// discardingAll is a default that may let Kafka discard records. Only empty topics, all of them seen, prove it harmless.
type discardingAll struct{ inherited }

func (d discardingAll) assess(e *evidence, f *finding) {
	type loss struct {
		topic, reason string
		records       int64
	}
	var (
		losses         []loss
		records, bytes int64
		allCounted     = d.Err == nil
		allSized       = true
		groups         = map[string]ops.GroupImpact{}
	)
	for n, part := range d.each(e, f) {
		atRisk := *cmp.Or(part.RecordsAtRisk, new(int64))
		records, bytes = records+atRisk, bytes+*cmp.Or(part.BytesAtRisk, new(int64))
		allCounted, allSized = allCounted && part.RecordsAtRisk != nil, allSized && part.BytesAtRisk != nil
		if len(part.reasons) > 0 {
			losses = append(losses, loss{d.judges[n].(discarding).topic, part.reasons[0], atRisk})
		}
		for _, g := range part.Groups {
			g.Unread += groups[g.Name].Unread
			groups[g.Name] = g
		}
	}
	if allCounted {
		f.RecordsAtRisk = &records
	}
	if allCounted && allSized {
		f.BytesAtRisk = &bytes
	}
	switch topics := counted(len(losses), "topic"); {
	case !allCounted:
		f.breaks("it may lose data: not all the topics that inherit it could be read, and the others have %s at risk now", counted(records, "record"))
	case len(losses) > 0:
		f.breaks("it loses data in %s that %s it, with %s at risk now", topics, agreeing(len(losses), "inherits", "inherit"), counted(records, "record"))
	default:
		f.say("no topic in which it would discard records holds one now")
	}
	slices.SortStableFunc(losses, func(a, b loss) int { return cmp.Compare(b.records, a.records) })
	for _, l := range losses[:min(len(losses), maxNamed)] {
		f.say("in %s, %s", l.topic, l.reason)
	}
	if rest := losses[min(len(losses), maxNamed):]; len(rest) > 0 {
		f.say("also in %s", listedUpTo(maxListed, rest, func(l loss) string { return l.topic }))
	}
	if n := len(groups); n > 0 {
		f.Groups = slices.Collect(maps.Values(groups))
		f.say("%s %s not read them all: %s", counted(n, "group"), agreeing(n, "has", "have"), groupNames(f.Groups))
	}
}
