package impact

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-gitops/sluice/internal/impact/usage"
	"github.com/sluice-gitops/sluice/internal/plan"
	"github.com/sluice-gitops/sluice/internal/state"
	"github.com/sluice-gitops/sluice/internal/topicconfig"
)

var errTiered = errors.New("the topic uses tiered storage, whose size the brokers do not report")

// limits say which records Kafka may discard. A negative age or size is no limit.
type limits struct {
	age, size int64
	compacts  bool
}

var noLimits = limits{age: -1, size: -1}

func (l limits) String() string {
	var parts []string
	if l.age >= 0 {
		age := strconv.FormatInt(l.age, 10)
		parts = append(parts, "older than "+cmp.Or(topicconfig.Spell(topicconfig.RetentionMs, age), age+"ms"))
	}
	if l.size >= 0 {
		parts = append(parts, "past "+topicconfig.Bytes(l.size)+" per partition")
	}
	return strings.Join(parts, " or ")
}

// discarding is a config change that may let Kafka discard records.
type discarding struct {
	change plan.UpdateTopicConfig
	// planned has all the config changes of its topic.
	planned map[string]plan.UpdateTopicConfig

	limits limits
	err    error
}

func (d *discarding) prepare(g *groundwork) { g.settings.Add(d.change.Edit.Topic) }

func (d *discarding) ask(e *evidence, q *questions) {
	if d.limits = d.newLimits(e); d.err != nil || d.limits == noLimits {
		return
	}
	query := usage.LogQuery{Extent: true, Size: true}
	if d.limits.age >= 0 {
		query.Cutoff = time.UnixMilli(max(e.now.UnixMilli()-d.limits.age, 0))
	}
	q.log(d.change.Edit.Topic, query)
	q.idleGroups = true
}

// setting returns a key's value now, and after the plan.
func (d *discarding) setting(e *evidence, key string) (now, then string) {
	live := e.settings.Get(d.change.Edit.Topic)
	entry, known := live.Value[key]
	then = entry.Value
	if c, changes := d.planned[key]; changes {
		then, known = c.To()
	}
	if !known {
		d.err = cmp.Or(d.err, live.Err, errors.New("the broker does not show what "+key+" would be"))
	}
	return entry.Value, then
}

func (d *discarding) limit(e *evidence, key string) int64 {
	_, value := d.setting(e, key)
	n, err := topicconfig.ParseInteger(value)
	d.err = cmp.Or(d.err, err)
	return max(n, -1)
}

// newLimits returns the limits that this change brings into force.
func (d *discarding) newLimits(e *evidence) limits {
	d.err = e.settings.Get(d.change.Edit.Topic).Err
	now, then := d.setting(e, topicconfig.CleanupPolicy)
	gains := func(policy string) bool { return strings.Contains(then, policy) && !strings.Contains(now, policy) }
	l := noLimits
	switch key := d.change.Edit.Key; {
	case key == topicconfig.CleanupPolicy:
		if l.compacts = gains("compact"); gains("delete") {
			l.age, l.size = d.limit(e, topicconfig.RetentionMs), d.limit(e, topicconfig.RetentionBytes)
		}
	case !strings.Contains(now+then, "delete"):
	case key == topicconfig.RetentionMs:
		l.age = d.limit(e, key)
	default:
		l.size = d.limit(e, key)
	}
	return l
}

func (d *discarding) assess(e *evidence, f *finding) {
	topic, l := d.change.Edit.Topic, d.limits
	if d.err == nil && l == noLimits {
		f.RecordsAtRisk, f.BytesAtRisk = new(int64(0)), new(int64(0))
		if d.change.Edit.Key == topicconfig.CleanupPolicy {
			f.say("the new policy discards no record that the old one keeps")
		} else {
			f.say("no record is at risk: the topic's cleanup.policy lacks delete, so retention does not apply")
		}
		return
	}
	log, err := e.measured(topic)
	if err = cmp.Or(d.err, err); err == nil && l.size >= 0 {
		err = log.SizeErr
	}
	if err != nil {
		f.uncounted(err)
		return
	}
	r := atRisk(log, l.reach)
	r.record(f, log)
	switch {
	case r.total == 0:
		f.say("the topic holds no record now")
	case r.records == 0:
		f.say("no record is %s now: the topic holds %s", l, counted(r.total, "record"))
	case l.compacts:
		f.breaks("it loses data: of up to %s%s, compaction keeps only the latest of each key", counted(r.records, "record"), r.sizeNote(log))
		f.infer("every record counts as at risk: which keys repeat cannot be known without reading records")
	case l.size >= 0 && r.records < r.total:
		f.breaks("it loses data: about %s of %s%s %s %s now", grouped(r.records), counted(r.total, "record"), r.sizeNote(log), agreeing(r.records, "is", "are"), l)
		f.infer("the count of records past a size takes them to be equally large")
	default:
		f.breaks("it loses data: %s of %s%s %s %s now", grouped(r.records), counted(r.total, "record"), r.sizeNote(log), agreeing(r.records, "is", "are"), l)
	}
	if l.compacts {
		f.say("Kafka refuses records without a key on a compacted topic")
	}
	if r.records > 0 {
		r.tellUnread(e, f, log)
	}
}

// reach returns the offset before which a partition's records are past the limits.
func (l limits) reach(p usage.Partition) int64 {
	reach := p.Start
	if l.compacts || l.age >= 0 && p.Recent < 0 {
		return p.End
	}
	if l.age >= 0 {
		reach = max(reach, p.Recent)
	}
	if l.size >= 0 && p.Size > l.size {
		reach = max(reach, p.Start+int64(math.Ceil(float64(p.End-p.Start)*float64(p.Size-l.size)/float64(p.Size))))
	}
	return min(reach, p.End)
}

// measured returns a topic's log with its offsets. A topic that is gone has no partitions.
func (e *evidence) measured(topic string) (*usage.Log, error) {
	reading := e.logs.Get(topic)
	if reading.Presence != state.Present {
		return &usage.Log{TopicRef: state.TopicRef{Name: topic}}, reading.Err
	}
	log := *reading.Value
	if e.settings[topic].Value[tieredStorage].Value == "true" {
		log.SizeErr = errTiered
	}
	return &log, log.ExtentErr
}

func (f *finding) uncounted(err error) {
	f.breaks("it may lose data: how many records are at risk is unknown")
	f.unread("the records at risk", err)
}

// risk is the oldest part of each partition.
type risk struct {
	// reach has, for each partition, the offset where that part ends.
	reach                 []int64
	records, total, bytes int64
}

func atRisk(log *usage.Log, reach func(usage.Partition) int64) (r risk) {
	for _, p := range log.Partitions {
		r.reach = append(r.reach, reach(p))
		if held, lost := p.End-p.Start, reach(p)-p.Start; held > 0 {
			r.records, r.total = r.records+lost, r.total+held
			r.bytes += int64(math.Round(float64(p.Size) * float64(lost) / float64(held)))
		}
	}
	return r
}

// record sets the figures.
func (r risk) record(f *finding, log *usage.Log) {
	f.RecordsAtRisk = &r.records
	if r.records > 0 && log.SizeErr != nil {
		f.unread("the bytes at risk", log.SizeErr)
	} else {
		f.BytesAtRisk = &r.bytes
	}
	if r.records > 0 {
		f.infer("records are counted by offsets, so transaction markers and gaps left by compaction count too")
	}
	if r.records > 0 && r.records < r.total && log.SizeErr == nil {
		f.infer("the bytes are the records' share of each partition's size")
	}
}

func (r risk) sizeNote(log *usage.Log) string {
	switch {
	case log.SizeErr != nil:
		return ""
	case r.records < r.total:
		return " (about " + topicconfig.Bytes(r.bytes) + ")"
	}
	return " (" + topicconfig.Bytes(r.bytes) + ")"
}

// unreadBy counts the records at risk that a group has yet to read. Without an offset it has read none.
func (r risk) unreadBy(g *usage.Group, log *usage.Log) (unread int64) {
	position := g.Position(log.TopicRef)
	for i, p := range log.Partitions {
		unread += max(r.reach[i]-max(position[int32(i)], p.Start), 0)
	}
	return unread
}

// tellUnread names the groups that have not read all the records at risk.
func (r risk) tellUnread(e *evidence, f *finding, log *usage.Log) {
	readers := e.readers(log)
	for _, g := range readers {
		if unread := r.unreadBy(g, log); unread > 0 && g.Err == nil {
			f.Groups = append(f.Groups, groupImpact(g, unread))
		}
	}
	n, err := len(f.Groups), e.groupsErr(nil)
	switch {
	case n > 0:
		f.say("%s %s not read them all: %s", counted(n, "group"), agreeing(n, "has", "have"), groupNames(f.Groups))
	case err != nil:
	case len(readers) > 0:
		f.say("every group that reads the topic is past them")
	default:
		f.say("no group reads the topic, or has offsets in it")
	}
	if err != nil {
		f.say("which %sgroups have not read them is unknown", agreeing(min(n, 1), "other ", ""))
		f.unread("the groups", err)
	}
}
