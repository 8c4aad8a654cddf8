// Package deploy embeds the manifests that install Outrigger.
package deploy

import (
	"bytes"
	_ "embed"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// RolloutManagerCRD names the one CRD that only the operator needs.
const RolloutManagerCRD = "rolloutmanagers.argoproj.io"

var (
	//go:embed crds/rollouts.argoproj.io.yaml
	rollouts []byte
	//go:embed crds/analysistemplates.argoproj.io.yaml
	analysisTemplates []byte
	//go:embed crds/clusteranalysistemplates.argoproj.io.yaml
	clusterAnalysisTemplates []byte
	//go:embed crds/analysisruns.argoproj.io.yaml
	analysisRuns []byte
	//go:embed crds/experiments.argoproj.io.yaml
	experiments []byte
	//go:embed crds/rolloutmanagers.argoproj.io.yaml
	rolloutManagers []byte

	crds = [][]byte{rollouts, analysisTemplates, clusterAnalysisTemplates, analysisRuns, experiments, rolloutManagers}
)

// CRDs returns the CustomResourceDefinitions as one multi-document YAML stream.
func CRDs() []byte {
	return bytes.Join(crds, []byte("---\n"))
}

// CRDObjects returns the CustomResourceDefinitions as objects that the caller may change.
func CRDObjects() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	objects := make([]*apiextensionsv1.CustomResourceDefinition, len(crds))
	for i, document := range crds {
		objects[i] = &apiextensionsv1.CustomResourceDefinition{}
		if err := yaml.Unmarshal(document, objects[i]); err != nil {
			return nil, fmt.Errorf("decode embedded CRD %d: %w", i+1, err)
		}
	}
	return objects, nil
}
