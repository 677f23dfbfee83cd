package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/sluice-gitops/sluice/bench/estate"
	"github.com/sluice-gitops/sluice/test/harness"
)

// impactScenario times a plan in which a fifth of the topics have a risky change, and a tenth a live group.
// Its floor is the same plan with --no-impact.
func impactScenario(ctx context.Context, b *bench) ([]row, error) {
	if b.floorOnly {
		return nil, nil
	}
	var with, without []sample
	for range b.rounds {
		log.Print("impact: starting a broker")
		if err := onNewSite(ctx, func(s site) error { return b.measureImpact(ctx, s, &with, &without) }); err != nil {
			return nil, err
		}
	}
	return []row{{
		title: "Plan with impact (floor: the same with --no-impact)", sluice: summarise(with), floor: summarise(without), maxRatio: 3, maxMemory: maxCLIMemory,
	}}, nil
}

func (b *bench) measureImpact(ctx context.Context, s site, with, without *[]sample) error {
	const warmUps, runs = 5, 11
	e := estate.Estate{Size: b.topics}
	manifests, cluster, err := writeManifests(b.dir, s.proxy.Bootstrap(), e)
	if err != nil {
		return err
	}
	if _, err := b.sample(ctx, s, []string{b.sluice, "apply", "-f", manifests, "-c", cluster}); err != nil {
		return err
	}
	risky := e.Topics()[:b.topics/10*2]
	stop, err := startUsage(ctx, s.kafka, risky)
	defer stop()
	if err := errors.Join(err, makeRisky(manifests, e, risky)); err != nil {
		return err
	}
	diff := []string{b.sluice, "diff", "-f", manifests, "-c", cluster}
	for run := -warmUps; run < runs; run++ {
		time.Sleep(rest)
		plain, err := b.sample(ctx, s, append(slices.Clone(diff), "--no-impact"))
		if err != nil {
			return err
		}
		time.Sleep(rest)
		assessed, err := b.sample(ctx, s, diff)
		if err != nil {
			return err
		}
		if run >= 0 {
			*with, *without = append(*with, assessed), append(*without, plain)
			if err := checkImpact(filepath.Join(b.dir, "output"), len(risky)); err != nil {
				return err
			}
		}
	}
	log.Printf("impact: the last run sent %v", s.proxy.Counts())
	return nil
}

// makeRisky shortens the retention of every other topic, and takes Read from the consumers of the rest.
func makeRisky(folder string, e estate.Estate, topics []estate.Topic) error {
	for i, t := range topics {
		file := filepath.Join(folder, t.Name+".yaml")
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		edited := string(text) + "        topicOperations: [Describe]\n"
		if i%2 == 0 {
			edited = strings.Replace(string(text), e.Configs()[estate.RetentionKey], "3600000", 1)
		}
		if err := update(file, []byte(edited)); err != nil {
			return err
		}
	}
	return nil
}

// startUsage gives each topic day-old records, and each pair of topics a live group that has read some.
func startUsage(ctx context.Context, k *harness.Kafka, topics []estate.Topic) (stop func(), err error) {
	var consumers []*kgo.Client
	stop = func() {
		for _, c := range consumers {
			c.Close()
		}
	}
	var records []*kgo.Record
	for _, t := range topics {
		for range 100 {
			records = append(records, &kgo.Record{Topic: t.Name, Value: []byte(t.Name), Timestamp: time.Now().Add(-24 * time.Hour)})
		}
	}
	if err := k.Client().ProduceSync(ctx, records...).FirstErr(); err != nil {
		return stop, err
	}
	for pair := range slices.Chunk(topics, 2) {
		var offsets kadm.Offsets
		for _, t := range pair {
			offsets.AddOffset(t.Name, 0, 50, -1)
		}
		group := pair[len(pair)-1].Group
		if err := kadm.NewClient(k.Client()).CommitAllOffsets(ctx, group, offsets); err != nil {
			return stop, err
		}
		consumer, err := kgo.NewClient(kgo.SeedBrokers(k.Addrs(harness.Plaintext)...), kgo.DisableClientMetrics(),
			kgo.ConsumerGroup(group), kgo.ConsumeTopics(offsets.TopicsSet().Topics()...), kgo.DisableAutoCommit())
		if err != nil {
			return stop, err
		}
		consumers = append(consumers, consumer)
	}
	return stop, nil
}

// checkImpact fails unless the plan found every risky change breaking, and its group.
func checkImpact(output string, changes int) error {
	text, err := os.ReadFile(output)
	if err != nil {
		return err
	}
	breaking, groups := strings.Count(string(text), "breaking: "), strings.Count(string(text), "(1 member")
	if breaking != changes || groups != changes {
		return fmt.Errorf("of %d risky changes, %d are breaking and %d name their group:\n%.2000s", changes, breaking, groups, text)
	}
	return nil
}
