// Package deploy tests the CRDs, the chart and the install guide on a real API server.
package deploy

import (
	"fmt"
	"strings"
	"testing"

	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/test/harness"
	"github.com/sluice-gitops/sluice/test/harness/kube"
)

func TestMain(m *testing.M) { kube.Main(m) }

// specs holds a small valid spec of each kind. No operator ever sees them.
var specs = map[api.Kind]string{
	api.KindCluster:      `bootstrapServers: "127.0.0.1:1"`,
	api.KindTopic:        `clusterRef: {name: prod}, partitions: 1`,
	api.KindAccessPolicy: `clusterRef: {name: prod}, rules: [{principal: "User:a", resource: {type: topic, name: a}, operations: [Read]}]`,
	api.KindQuota:        `clusterRef: {name: prod}, entity: {user: "User:a"}, limits: {requestPercentage: 12.5}`,
	api.KindUser:         `clusterRef: {name: prod}, password: {generate: {}}`,
	api.KindRoleBinding:  `clusterRef: {name: prod}, principal: "User:a", role: Operator, scope: {type: kafka}`,
}

// manifest is the kind's spec with more fields, written as in a YAML flow map.
func manifest(kind api.Kind, name string, fields ...string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n",
		api.APIVersion, kind, name, strings.Join(append([]string{specs[kind]}, fields...), ", "))
}

var (
	must      = harness.Must
	wantError = harness.WantError
)
