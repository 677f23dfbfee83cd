package controller

import (
	"strings"
	"testing"

	configsync "github.com/sluice-gitops/sluice/api/configsync/v1beta1"
)

func TestASourceThatCannotBeFetchedIsRefused(t *testing.T) {
	helm := func(h configsync.Helm) configsync.Spec {
		h.Repo, h.Auth = "https://charts.example", "none"
		return configsync.Spec{SourceType: configsync.SourceHelm, Helm: &h}
	}
	for says, spec := range map[string]configsync.Spec{
		"spec.git.repo is required":           {Git: &configsync.Git{Access: configsync.Access{Auth: "none"}}},
		"must be a name without /":            helm(configsync.Helm{Chart: "team/app"}),
		"set only one of spec.helm.namespace": helm(configsync.Helm{Chart: "app", Namespace: "a", DeployNamespace: "b"}),
	} {
		sync := configsync.Identity{Kind: configsync.KindRootSync}.New()
		sync.SetNamespace(configsync.SystemNamespace)
		*sync.SyncSpec() = spec
		if _, err := validate(sync); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
