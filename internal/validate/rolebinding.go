package validate

import api "github.com/sluice-gitops/sluice/api/gitops/v1alpha1"

func (c *checker) roleBinding(*api.KafkaRoleBinding) {}

func (t *tenant) roleBindingNames(*api.KafkaRoleBinding) {}
