package controller

import (
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/plugin"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

// pluginConfigRetry is how often a refused watch of the ConfigMap is asked for again.
const pluginConfigRetry = 15 * time.Second

// noPluginsAbroad is the host of managed clusters. A plugin finds its cluster by itself, so it would act at
// home, with the controller's identity, on behalf of whoever can write a Rollout elsewhere.
var noPluginsAbroad = plugin.Refusing("plugins serve only the cluster that the controller runs in")

// startPlugins follows the plugins' ConfigMap until stop is called. That is after the hand-over of the
// shards, so that a call under way can finish.
func startPlugins(ctx context.Context, config *rest.Config, options Options) (host *plugin.Host, stop func(), err error) {
	connection, err := newAPI(config)
	if err != nil {
		return nil, nil, err
	}
	namespace := options.Election.namespace()
	host = plugin.NewHost(plugin.Options{
		CallTimeout: options.PluginCallTimeout, Permit: shard.Permit, BuiltIn: []string{router.GatewayAPI}, Logger: options.Logger,
		// The operator lists this one in every install, whether or not anything uses it.
		OnDemand: []string{"argoproj-labs/openshift"},
		Secret: func(ctx context.Context, name string) (map[string][]byte, error) {
			secret, err := connection.builtin.CoreV1().Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
			if err != nil {
				return nil, fmt.Errorf("read the Secret %s/%s: %w", namespace, name, err)
			}
			return secret.Data, nil
		},
	})
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var following sync.WaitGroup
	following.Go(func() {
		var reported string
		for again := true; again; again = delay.Passed(ctx, pluginConfigRetry) {
			err := followPluginConfig(ctx, connection, namespace, host)
			if ctx.Err() == nil && err.Error() != reported {
				options.Logger.Warn("Cannot follow the list of plugins", "configMap", namespace+"/"+plugin.ConfigMapName, "err", err)
				reported = err.Error()
			}
			if ctx.Err() == nil {
				host.Unreadable(err)
			}
		}
	})
	return host, func() {
		cancel()
		following.Wait()
		host.Close()
	}, nil
}

// followPluginConfig returns when ctx ends or the watch is refused.
func followPluginConfig(ctx context.Context, connection *api, namespace string, host *plugin.Host) error {
	source := cache.NewListWatchFromClient(connection.watches.builtin.CoreV1().RESTClient(), "configmaps", namespace,
		fields.OneTermEqualSelector("metadata.name", plugin.ConfigMapName))
	informer := cache.NewSharedIndexInformer(source, &corev1.ConfigMap{}, 0, nil)
	var inOrder sync.Mutex
	configure := func() {
		inOrder.Lock()
		defer inOrder.Unlock()
		var data map[string]string
		for _, object := range informer.GetStore().List() {
			data = object.(*corev1.ConfigMap).Data
		}
		host.Configure(data)
	}
	return whileServed(ctx, informer, cache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { configure() }, UpdateFunc: func(_, _ any) { configure() }, DeleteFunc: func(any) { configure() },
	}, func(usable bool) {
		if usable {
			configure()
		}
	})
}
