package operator

import (
	"context"
	"log/slog"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	configsync "github.com/sluice-gitops/sluice/api/configsync/v1beta1"
	kpt "github.com/sluice-gitops/sluice/api/kpt/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/operator/sync"
)

func setupSync(ctx context.Context, mgr manager.Manager, o options, log *slog.Logger) error {
	kinds := runtime.NewSchemeBuilder(rbacv1.AddToScheme, configsync.AddToScheme, kpt.AddToScheme)
	if err := kinds.AddToScheme(mgr.GetScheme()); err != nil {
		return err
	}
	return sync.Setup(ctx, mgr, sync.Options{ClusterNamespace: o.clusterNamespace, Workers: o.workers, Log: log})
}
