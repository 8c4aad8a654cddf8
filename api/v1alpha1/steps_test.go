package v1alpha1

import (
	"bytes"
	"encoding/json"
	"testing"
)

// Argo Rollouts hashes this JSON. If ours differs by a byte, a takeover sends
// every update in progress back to its first step.
func TestStepsEncodeInTheHashedForm(t *testing.T) {
	const (
		args = `"args":[{"name":"a","value":"v","valueFrom":{"podTemplateHashValue":"Latest","fieldRef":{"fieldPath":"metadata.name"}}}]`
		meta = `{"labels":{"a":"1","b":"2"},"annotations":{"c":"3"}}`
		test = `{"exact":"e","prefix":"p","regex":"r"}`
	)
	for name, tc := range map[string]struct{ written, want string }{
		"no steps":          {want: `null`},
		"indefinite pause":  {want: `[{"pause":{}}]`},
		"zeros are kept":    {want: `[{"setWeight":0},{"pause":{"duration":0}},{"setCanaryScale":{"weight":0,"replicas":0}}]`},
		"duration has type": {want: `[{"pause":{"duration":10}},{"pause":{"duration":"10"}}]`},
		"order in a step": {want: `[{"setWeight":1,"pause":{},"experiment":{"templates":[],"analysisRunMetadata":{}},"analysis":{},
			"setCanaryScale":{},"setHeaderRoute":{},"setMirrorRoute":{"name":"m"},"plugin":{"name":"p"}}]`},
		"analysis": {want: `[{"analysis":{"templates":[{"templateName":"t","clusterScope":true}],` + args + `,
			"dryRun":[{"metricName":"m"}],"measurementRetention":[{"metricName":"m","limit":0}],"analysisRunMetadata":` + meta + `}}]`},
		"analysis adds nothing":      {want: `[{"analysis":{"templates":[{"templateName":"t"}]}}]`},
		"analysis keeps what is set": {want: `[{"analysis":{"templates":[{"templateName":"t","clusterScope":false}],"analysisRunMetadata":{}}}]`},
		"experiment": {want: `[{"experiment":{"templates":[{"name":"n","specRef":"canary","replicas":1,"metadata":` + meta + `,
			"selector":{"matchLabels":{"a":"1"}},"weight":5,"service":{"name":"s"}}],"duration":"1m",
			"analyses":[{"name":"n","templateName":"t","clusterScope":true,` + args + `,"requiredForCompletion":true}],
			"dryRun":[{"metricName":"m"}],"analysisRunMetadata":` + meta + `,"scaleDownDelaySeconds":0}}]`},
		"experiment gains empty metadata": {
			written: `[{"experiment":{"templates":[{"name":"n","specRef":"stable"}]}}]`,
			want:    `[{"experiment":{"templates":[{"name":"n","specRef":"stable","metadata":{}}],"analysisRunMetadata":{}}}]`,
		},
		"scale":        {want: `[{"setCanaryScale":{"weight":1,"replicas":2,"matchTrafficWeight":true}}]`},
		"header route": {want: `[{"setHeaderRoute":{"name":"n","match":[{"headerName":"h","headerValue":` + test + `}]}}]`},
		"mirror route": {want: `[{"setMirrorRoute":{"name":"n","match":[{"method":` + test + `,"path":` + test + `,
			"headers":{"h":` + test + `}}],"percentage":0}}]`},
		"plugin": {want: `[{"plugin":{"name":"p","config":{"a":[1,"\u003c"],"b":{}}}}]`},
	} {
		t.Run(name, func(t *testing.T) {
			var want bytes.Buffer
			if err := json.Compact(&want, []byte(tc.want)); err != nil {
				t.Fatal(err)
			}
			if tc.written == "" {
				tc.written = tc.want
			}
			var steps []CanaryStep
			if err := json.Unmarshal([]byte(tc.written), &steps); err != nil {
				t.Fatal(err)
			}
			got, err := json.Marshal(steps)
			if err != nil {
				t.Fatal(err)
			}
			if string(got) != want.String() {
				t.Errorf("\n got %s\nwant %s", got, &want)
			}
		})
	}
}
