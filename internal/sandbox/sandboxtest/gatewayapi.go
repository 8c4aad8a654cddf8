package sandboxtest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/yaml"
)

// InstallGatewayAPI adds the Gateway API's standard CRDs, once for each cluster. Nothing serves them.
func (c *Cluster) InstallGatewayAPI(t testing.TB) {
	t.Helper()
	c.gatewayAPI.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), Timeout)
		defer cancel()
		var crds []*apiextensionsv1.CustomResourceDefinition
		if crds, c.gatewayAPIErr = gatewayCRDs(); c.gatewayAPIErr == nil {
			c.gatewayAPIErr = c.InstallCRDs(ctx, crds)
		}
	})
	if c.gatewayAPIErr != nil {
		t.Fatalf("install the Gateway API: %v", c.gatewayAPIErr)
	}
}

// gatewayCRDs reads them from the Go module. Since this package imports it, it has been downloaded.
var gatewayCRDs = sync.OnceValues(func() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	var stderr bytes.Buffer
	list := exec.Command("go", "list", "-m", "-json=Dir", "sigs.k8s.io/gateway-api")
	list.Stderr = &stderr
	output, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("find its Go module: %w\n%s", err, &stderr)
	}
	var module struct{ Dir string }
	if err := json.Unmarshal(output, &module); err != nil {
		return nil, err
	}
	folder := filepath.Join(module.Dir, "config", "crd", "standard")
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err != nil {
			return nil, err
		}
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := yaml.Unmarshal(text, crd); err != nil {
			return nil, fmt.Errorf("read %s: %w", file.Name(), err)
		}
		// The folder also holds an admission policy.
		if crd.Spec.Group == gatewayv1.GroupName {
			crds = append(crds, crd)
		}
	}
	return crds, nil
})
