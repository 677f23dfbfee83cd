{{- if and (has "approval" .Values.controllers) .Values.approvals.admissionPolicy }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  {{- include "sluice.clusterMetadata" (list . "reviews") | nindent 2 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    # A Recommendation is created without a status.
    resourceRules:
      - apiGroups: [supervisor.appscode.com]
        apiVersions: ["*"]
        resources: [recommendations, recommendations/status]
        operations: [UPDATE]
  variables:
    - name: changed
      expression: >-
        ['approvalStatus', 'approvedWindow', 'reviewer', 'comments', 'reviewTimestamp',
         'phase', 'reason', 'nextWindowStart', 'createdOperationRef', 'failedAttempt', 'observedGeneration', 'conditions'].filter(f,
          dyn(object.status)[?f] != dyn(oldObject.status)[?f])
    - name: decision
      expression: "['approvalStatus', 'approvedWindow', 'reviewer', 'comments', 'reviewTimestamp']"
    - name: recorded
      expression: variables.changed.filter(f, !(f in variables.decision))
    - name: reviewerIsCaller
      expression: >-
        [object.status.reviewer].all(r,
          r.kind == 'User' ? r.name == request.userInfo.username :
          r.kind == 'Group' ? r.name in request.userInfo.groups :
          'system:serviceaccount:' + r.?namespace.orValue('') + ':' + r.name == request.userInfo.username)
    - name: controls
      expression: >-
        authorizer.group('supervisor.appscode.com').resource('recommendations')
        .namespace(request.namespace).name(request.name).check('control').allowed()
  validations:
    # The CRD's own rule cannot see a renamed key of the operation, which has no schema.
    - expression: object.spec == oldObject.spec
      message: spec is immutable, since an approval covers what was reviewed; make another Recommendation
    - expression: "!has(object.status.reviewer) || !variables.changed.exists(f, f in variables.decision) || variables.reviewerIsCaller"
      reason: Forbidden
      message: status.reviewer must name you
      messageExpression: >-
        'status.reviewer must name you, ' + request.userInfo.username + ', when you set it or change the decision'
    - expression: size(variables.recorded) == 0 || variables.controls
      reason: Forbidden
      message: only the approval controller writes that part of the status
      messageExpression: "'only the approval controller writes status.' + variables.recorded[0]"
    - expression: "!oldObject.status.?outdated.orValue(false) || object.status.?outdated.orValue(false) || variables.controls"
      reason: Forbidden
      message: an outdated Recommendation stays outdated; review the one that replaces it
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  {{- include "sluice.clusterMetadata" (list . "reviews") | nindent 2 }}
spec:
  policyName: {{ .Release.Name }}-reviews
  validationActions: [Deny]
{{- end }}
