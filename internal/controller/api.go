package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"k8s.io/client-go/util/connrotation"
	"k8s.io/client-go/util/flowcontrol"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/shard"
	"github.com/outrigger-cd/outrigger/internal/version"
)

// defaultRequestTimeout leaves room for admission webhooks, which get 10 s each by default.
const defaultRequestTimeout = 30 * time.Second

var (
	rolloutResource    = v1alpha1.GroupVersion.WithResource("rollouts")
	replicaSetResource = appsv1.SchemeGroupVersion.WithResource("replicasets")
	serviceResource    = corev1.SchemeGroupVersion.WithResource("services")
	budgetResource     = policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets")
	podResource        = corev1.SchemeGroupVersion.WithResource("pods")

	runResource             = v1alpha1.GroupVersion.WithResource("analysisruns")
	experimentResource      = v1alpha1.GroupVersion.WithResource("experiments")
	templateResource        = v1alpha1.GroupVersion.WithResource("analysistemplates")
	clusterTemplateResource = v1alpha1.GroupVersion.WithResource("clusteranalysistemplates")
	jobResource             = batchv1.SchemeGroupVersion.WithResource("jobs")
)

// api is the connection to one cluster. Every request through it has a timeout, except the watches.
type api struct {
	clients
	watches clients
	// direct is for measurements, which read Secrets and pods and manage Jobs.
	direct client.Client
	// connections can be closed to make every client dial again.
	connections *connrotation.Dialer
}

type clients struct {
	builtin kubernetes.Interface
	// argo serves the kinds of our own API, in their lenient forms.
	argo    rest.Interface
	dynamic dynamic.Interface
	// metadata serves requests of any kind whose answer need not be decoded in full.
	metadata metadata.Interface
}

func newAPI(config *rest.Config) (*api, error) {
	config = baseConfig(config)
	// Innermost, below anything that may wait for a credential.
	config.WrapTransport = transport.Wrappers(shard.Fence, config.WrapTransport)
	if config.QPS > 0 && config.RateLimiter == nil {
		// One bucket for all clients, or each would get the whole rate.
		config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(config.QPS, max(config.Burst, 1))
	}
	if config.Dial == nil {
		config.Dial = (&net.Dialer{Timeout: defaultRequestTimeout}).DialContext
	}
	a := api{connections: connrotation.NewDialer(config.Dial)}
	config.Dial = a.connections.DialContext
	var err error
	if a.clients, err = newClients(config); err != nil {
		return nil, err
	}
	if a.direct, err = newDirectClient(config); err != nil {
		return nil, err
	}
	config.Timeout = 0
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return patient{next} })
	if a.watches, err = newClients(config); err != nil {
		return nil, err
	}
	return &a, nil
}

// baseConfig returns a copy of config with our defaults in place of client-go's.
func baseConfig(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.QPS = cmp.Or(config.QPS, -1)
	config.Timeout = cmp.Or(config.Timeout, defaultRequestTimeout)
	config.UserAgent = cmp.Or(config.UserAgent, "outrigger/"+version.Version)
	return config
}

func newClients(config *rest.Config) (clients, error) {
	proto := rest.CopyConfig(config)
	proto.ContentType = runtime.ContentTypeProtobuf
	proto.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	builtin, err := kubernetes.NewForConfig(proto)
	if err != nil {
		return clients{}, fmt.Errorf("set up the connection to the cluster: %w", err)
	}

	custom := rest.CopyConfig(config)
	custom.APIPath = "/apis"
	custom.ContentConfig = rest.ContentConfig{
		GroupVersion: &v1alpha1.GroupVersion, ContentType: runtime.ContentTypeJSON, NegotiatedSerializer: lenientCodecs(),
	}
	argo, err := rest.RESTClientFor(custom)
	if err != nil {
		return clients{}, fmt.Errorf("set up the connection to the cluster: %w", err)
	}
	untyped, err := dynamic.NewForConfig(config)
	if err != nil {
		return clients{}, fmt.Errorf("set up the connection to the cluster: %w", err)
	}
	partial, err := metadata.NewForConfig(config)
	if err != nil {
		return clients{}, fmt.Errorf("set up the connection to the cluster: %w", err)
	}
	return clients{builtin: builtin, argo: argo, dynamic: untyped, metadata: partial}, nil
}

// errClusterWide marks a refusal that keeping to some namespaces might avoid. The caller says how.
var errClusterWide = errors.New("grant that")

// checkAccess turns what an informer would retry forever into an error that names the fix.
func (a *api) checkAccess(ctx context.Context, namespace string, resources []schema.GroupVersionResource) error {
	// All at once, because the start waits for them.
	errs := make([]error, len(resources))
	var lists sync.WaitGroup
	for i, resource := range resources {
		lists.Go(func() {
			_, errs[i] = a.metadata.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{Limit: 1})
		})
	}
	lists.Wait()
	for i, resource := range resources {
		switch err := errs[i]; {
		case apierrors.IsNotFound(err) && resource.Group == v1alpha1.GroupVersion.Group:
			return fmt.Errorf(`the cluster does not serve %s: install the CRDs with "outrigger crds | kubectl apply --server-side --force-conflicts -f -"`, resource.GroupResource())
		case apierrors.IsForbidden(err) && namespace == metav1.NamespaceAll:
			return fmt.Errorf("%w; %w", err, errClusterWide)
		case err != nil:
			return fmt.Errorf("list %s: %w", resource.Resource, err)
		}
	}
	return nil
}
