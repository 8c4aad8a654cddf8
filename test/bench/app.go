package main

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"
)

const (
	podsPerApp       = 4
	appsPerNamespace = 50
)

// kind is Rollout or Deployment.
type kind struct{ name, apiVersion, resource, strategy string }

var (
	rollouts    = kind{"Rollout", "argoproj.io/v1alpha1", "rollouts", "{canary: {steps: [{setWeight: 25}, {setWeight: 50}, {setWeight: 75}]}}"}
	deployments = kind{"Deployment", "apps/v1", "deployments", "{type: RollingUpdate}"}
)

// manifest has the application's name in several values, so that no two templates are alike.
const manifest = `
apiVersion: %[1]s
kind: %[2]s
metadata:
  name: %[3]s
  namespace: %[4]s
  labels: {app.kubernetes.io/name: %[3]s, app.kubernetes.io/part-of: %[4]s}
spec:
  replicas: %[5]d
  strategy: %[6]s
  selector:
    matchLabels: {app.kubernetes.io/name: %[3]s}
  template:
    metadata:
      labels: {app.kubernetes.io/name: %[3]s, app.kubernetes.io/part-of: %[4]s}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      containers:
        - name: server
          image: %[7]s
          args: [--config=/etc/%[3]s/config.yaml]
          env:
            - {name: SERVICE_NAME, value: %[3]s}
            - {name: LOG_LEVEL, value: info}
            - {name: DATABASE_URL, value: "postgres://db.%[4]s.svc:5432/%[3]s"}
            - {name: DATABASE_PASSWORD, valueFrom: {secretKeyRef: {name: %[3]s, key: password}}}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 256Mi}
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 5
`

// bareManifest is the least that the API server accepts.
const bareManifest = `
apiVersion: %[1]s
kind: %[2]s
metadata: {name: %[3]s, namespace: %[4]s}
spec:
  replicas: %[5]d
  strategy: %[6]s
  selector:
    matchLabels: {app.kubernetes.io/name: %[3]s}
  template:
    metadata:
      labels: {app.kubernetes.io/name: %[3]s}
    spec:
      containers: [{name: server, image: "%[7]s"}]
`

// app is an application, by its number. Their names sort as their numbers do.
type app int

func (a app) name() string      { return fmt.Sprintf("app-%06d", int(a)) }
func (a app) namespace() string { return fmt.Sprintf("team-%04d", int(a)/appsPerNamespace) }

func (a app) image(revision int) string {
	return fmt.Sprintf("registry.example.com/%s/%s:1.%d.0", a.namespace(), a.name(), revision)
}

func (a app) render(manifest string, k kind, revision int) ([]byte, error) {
	return yaml.YAMLToJSON(fmt.Appendf(nil, manifest, k.apiVersion, k.name, a.name(), a.namespace(), podsPerApp, k.strategy, a.image(revision)))
}

// body is the object as "kubectl apply" sends it, with a copy of itself in an annotation, unless the manifests are bare.
func (s *site) body(a app, revision int) ([]byte, error) {
	if s.bare {
		return a.render(bareManifest, s.kind(), revision)
	}
	plain, err := a.render(manifest, s.kind(), revision)
	if err != nil {
		return nil, err
	}
	var object unstructured.Unstructured
	if err := json.Unmarshal(plain, &object); err != nil {
		return nil, err
	}
	object.SetAnnotations(map[string]string{corev1.LastAppliedConfigAnnotation: string(plain) + "\n"})
	return json.Marshal(&object)
}

func (s *site) kind() kind {
	if s.subject.command == nil {
		return deployments
	}
	return rollouts
}

// request is for the subject's kind.
func (s *site) request(verb string) *rest.Request {
	k := s.kind()
	return s.client.AppsV1().RESTClient().Verb(verb).AbsPath("/apis", k.apiVersion).Resource(k.resource)
}

// apply creates revision 1, and patches in any other. It returns the object's generation.
func (s *site) apply(ctx context.Context, a app, revision int) (int64, error) {
	body, err := s.body(a, revision)
	if err != nil {
		return 0, err
	}
	request := s.request("POST").SetHeader("Content-Type", "application/json")
	if revision > 1 {
		request = s.mergePatch(a)
	}
	return write(ctx, request.Namespace(a.namespace()).Param("fieldManager", "kubectl-client-side-apply").Body(body))
}

// patch returns the object's generation.
func (s *site) patch(ctx context.Context, a app, patch string) (int64, error) {
	return write(ctx, s.mergePatch(a).Namespace(a.namespace()).Param("fieldManager", "kubectl-patch").Body([]byte(patch)))
}

func (s *site) mergePatch(a app) *rest.Request {
	return s.request("PATCH").SetHeader("Content-Type", string(types.MergePatchType)).Name(a.name())
}

func write(ctx context.Context, request *rest.Request) (generation int64, err error) {
	var written sighting
	err = decode(ctx, request, &written)
	return written.Metadata.Generation, err
}

func decode[T any](ctx context.Context, request *rest.Request, into *T) error {
	result := request.SetHeader("Accept", "application/json").Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	body, _ := result.Raw()
	return json.Unmarshal(body, into)
}
