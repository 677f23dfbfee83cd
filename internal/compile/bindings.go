package compile

import (
	api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"
	"github.com/sluice-gitops/sluice/internal/diag"
	"github.com/sluice-gitops/sluice/internal/state"
)

func (c *Compiler) roleBinding(*api.KafkaRoleBinding, *state.Owner) diag.Problems { return nil }

func (c *Compiler) topicBindings(*api.KafkaTopic, *state.Owner) diag.Problems { return nil }
