package main

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The API server counts requests by FlowSchema anyway. So a schema for each class of the controller's requests
// counts them from outside, with none of the work that an audit log or a proxy would add to each.

// class names a FlowSchema.
type class string

const (
	leaseRequests    class = "bench-leases"
	eventWrites      class = "bench-event-writes"
	rolloutWrites    class = "bench-rollout-writes"
	replicaSetWrites class = "bench-replicaset-writes"
	otherWrites      class = "bench-other-writes"
	reads            class = "bench-reads"
)

var writeVerbs = []string{"create", "update", "patch", "delete", "deletecollection"}

// classes are tried in this order.
var classes = []struct {
	name             class
	verbs, resources []string
}{
	{leaseRequests, []string{"*"}, []string{"leases"}},
	{eventWrites, writeVerbs, []string{"events"}},
	{rolloutWrites, writeVerbs, []string{"rollouts", "rollouts/status"}},
	{replicaSetWrites, writeVerbs, []string{"replicasets", "replicasets/scale"}},
	{otherWrites, writeVerbs, []string{"*"}},
	{reads, []string{"get", "list"}, []string{"*"}},
}

func (s *site) classifyRequests(ctx context.Context) error {
	schemas := s.client.FlowcontrolV1().FlowSchemas()
	controller := flowcontrolv1.Subject{
		Kind:           flowcontrolv1.SubjectKindServiceAccount,
		ServiceAccount: &flowcontrolv1.ServiceAccountSubject{Namespace: homeNamespace, Name: serviceAccount},
	}
	for i, class := range classes {
		_, err := schemas.Create(ctx, &flowcontrolv1.FlowSchema{ObjectMeta: named(string(class.name)), Spec: flowcontrolv1.FlowSchemaSpec{
			// That is the level of any ServiceAccount.
			PriorityLevelConfiguration: flowcontrolv1.PriorityLevelConfigurationReference{Name: "workload-low"},
			DistinguisherMethod:        &flowcontrolv1.FlowDistinguisherMethod{Type: flowcontrolv1.FlowDistinguisherMethodByUserType},
			MatchingPrecedence:         int32(1000 + i),
			Rules: []flowcontrolv1.PolicyRulesWithSubjects{{
				Subjects: []flowcontrolv1.Subject{controller},
				ResourceRules: []flowcontrolv1.ResourcePolicyRule{{
					Verbs: class.verbs, Resources: class.resources, APIGroups: []string{"*"}, Namespaces: []string{"*"}, ClusterScope: true,
				}},
			}},
		}}, metav1.CreateOptions{})
		if err != nil {
			return err
		}
	}
	last := string(classes[len(classes)-1].name)
	return eventually(ctx, time.Minute, func() error {
		schema, err := schemas.Get(ctx, last, metav1.GetOptions{})
		if err == nil && len(schema.Status.Conditions) == 0 {
			return fmt.Errorf("the API server has not taken up the FlowSchema %s", last)
		}
		return err
	})
}

// requests counts the controller's requests, also those that failed.
type requests map[class]float64

// requestsSince returns all so far if earlier is nil.
func (s *site) requestsSince(ctx context.Context, earlier requests) (requests, error) {
	page, err := s.client.CoreV1().RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	dispatched, err := seriesOf(bytes.NewReader(page), "apiserver_flowcontrol_dispatched_requests_total", "flow_schema")
	counts := requests{}
	for name, count := range dispatched {
		if strings.HasPrefix(name, "bench-") {
			counts[class(name)] = count - earlier[class(name)]
		}
	}
	return counts, err
}

// writes leaves out Events and Leases.
func (r requests) writes() float64 { return r[rolloutWrites] + r[replicaSetWrites] + r[otherWrites] }
