package approval

import (
	"encoding/json"
	"fmt"
	"time"

	"sigs.k8s.io/yaml"

	api "github.com/sluice-gitops/sluice/api/supervisor/v1alpha1"
)

func manifest(kind, name, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s\n", api.APIVersion, kind, name, rest)
}

func window(name, spec string) string {
	return manifest(api.KindMaintenanceWindow, name, "spec: {"+spec+"}")
}

func clusterWindow(name, spec string) string {
	return manifest(api.KindClusterMaintenanceWindow, name, "spec: {"+spec+"}")
}

func policy(name, window, targets string) string {
	return manifest(api.KindApprovalPolicy, name, fmt.Sprintf("maintenanceWindowRef: {name: %s}\ntargets: [%s]", window, targets))
}

// The specs of windows that are open and shut for as long as any test runs.
const (
	openUntil = "2200-01-01T00:00:00Z"
	shutUntil = "2100-01-01T00:00:00Z"
	open      = `dates: [{start: "2000-01-01T00:00:00Z", end: "` + openUntil + `"}]`
	shut      = `dates: [{start: "` + shutUntil + `", end: "` + openUntil + `"}]`
	past      = `dates: [{start: "2000-01-01T00:00:00Z", end: "2001-01-01T00:00:00Z"}]`
)

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// soon returns a full second, a little from now. Tests check that nothing happens before it, never how long after.
func soon() time.Time { return time.Now().Add(3 * time.Second).Truncate(time.Second) }

// recommendation proposes to restart a database of the same name. Each edit is a merge patch of the spec, in YAML.
// It waits only for others of the same target.
func recommendation(name string, edits ...string) string {
	spec := map[string]any{}
	for _, edit := range append([]string{`
target: {apiGroup: kubedb.com, kind: Elasticsearch, name: ` + name + `}
recommender: {name: test}
operation: {apiVersion: ` + opsVersion + `, kind: ` + opsKind + `, metadata: {name: restart}, spec: {type: Restart}}
rules:
  success: "has(self.status) && has(self.status.state) && self.status.state == 'Done'"
  inProgress: "has(self.status) && has(self.status.state) && self.status.state == 'Running'"
  failed: "has(self.status) && has(self.status.state) && self.status.state == 'Error'"`}, edits...) {
		var patch map[string]any
		if err := yaml.Unmarshal([]byte(edit), &patch); err != nil {
			panic(err)
		}
		merge(spec, patch)
	}
	data, _ := json.Marshal(spec) // It came from JSON.
	return manifest(api.KindRecommendation, name+", annotations: {"+api.AnnotationParallelism+": TargetAndNamespace}", "spec: "+string(data))
}

func merge(into, patch map[string]any) {
	for key, value := range patch {
		old, _ := into[key].(map[string]any)
		if inner, ok := value.(map[string]any); ok && old != nil {
			merge(old, inner)
		} else {
			into[key] = value
		}
	}
}
