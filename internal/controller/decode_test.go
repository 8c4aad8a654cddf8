package controller

import (
	"fmt"
	"strings"
	"testing"

	kjson "k8s.io/apimachinery/pkg/util/json"
)

func TestUndecodableRolloutKeepsMetadataAndStatus(t *testing.T) {
	for _, test := range []struct{ spec, status, field string }{
		{`"strategy":{"canary":{"maxSurge":99999999999}}`, ``, "spec.strategy.canary.maxSurge"},
		{`"restartAt":"soon"`, ``, "spec.restartAt"},
		{`"template":{"spec":{"containers":[{"resources":{"limits":{"cpu":"plenty"}}}]}}`, ``, "spec.template.spec.containers[0].resources.limits.cpu"},
		{`"template":{"spec":{"overhead":{"cpu":"1e-2000000000"}}}`, ``, "spec.template.spec.overhead.cpu"},
		{`"paused":true`, `"abortedAt":"earlier",`, "status.abortedAt"},
	} {
		t.Run(test.field, func(t *testing.T) {
			text := fmt.Sprintf(`{"items":[
				{"metadata":{"name":"bad"},"spec":{"replicas":2,%s},"status":{%s"abort":true,"stableRS":"abc"}},
				{"metadata":{"name":"good"},"spec":{"replicas":2}}]}`, test.spec, test.status)
			var list lenientList[*lenientRollout]
			if err := kjson.Unmarshal([]byte(text), &list); err != nil {
				t.Fatal(err)
			}
			bad, good := list.Items[0], list.Items[1]
			if bad.undecodable == nil || !strings.HasPrefix(bad.undecodable.Error(), test.field+": ") {
				t.Errorf("the error is %v; want it to name %s", bad.undecodable, test.field)
			}
			if bad.Name != "bad" || bad.Spec.Replicas != nil || !bad.Status.Abort || bad.Status.StableRS != "abc" || bad.Status.AbortedAt != nil {
				t.Errorf("want the metadata, the readable status and no spec; got %+v", bad.Rollout)
			}
			if good.undecodable != nil || *good.Spec.Replicas != 2 {
				t.Errorf("its neighbour was read as %+v, %v", good.Rollout, good.undecodable)
			}
		})
	}
}

func TestUndecodableRunEndsWithError(t *testing.T) {
	var list lenientList[*lenientRun]
	if err := kjson.Unmarshal([]byte(`{"items":[{"metadata":{"name":"bad"},"spec":{"metrics":[{"name":"m","count":99999999999}]}}]}`), &list); err != nil {
		t.Fatal(err)
	}
	plan := decideRun(list.Items[0], nil)
	if plan.Status == nil || plan.Status.Phase != "Error" || !strings.Contains(plan.Status.Message, "spec.metrics[0].count") || len(plan.Tasks) > 0 {
		t.Errorf("want an Error that names the field; got %+v", plan.Status)
	}
}
