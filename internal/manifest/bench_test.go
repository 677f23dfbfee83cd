package manifest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkLoad loads 1,000 topics, each with two configs and five ACLs.
func BenchmarkLoad(b *testing.B) {
	const count = 1000
	dir := b.TempDir()
	var stream, list strings.Builder
	for i := range count {
		name := fmt.Sprint("topic-", i)
		topic := topicNamed(name) + `  config:
    retention.ms: "604800000"
    cleanup.policy: delete
  access:
    producers:
      - principal: User:checkout
    consumers:
      - principal: User:billing
        group: ` + name + "\n"
		write(b, filepath.Join(dir, "folder", name+".yaml"), topic)
		stream.WriteString("---\n" + topic)
		list.WriteString(asItem(topic))
	}
	write(b, filepath.Join(dir, "stream"), stream.String())
	write(b, filepath.Join(dir, "list"), "kind: List\nitems:\n"+list.String())
	for _, form := range []string{"stream", "folder", "list"} {
		b.Run(form, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if set, problems := Load(Input{Paths: []string{filepath.Join(dir, form)}}); len(set.Resources) != count {
					b.Fatal(problems)
				}
			}
		})
	}
}
