package validate

import api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"

func (c *checker) schema(*api.KafkaTopic) {}
