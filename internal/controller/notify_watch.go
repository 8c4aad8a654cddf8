package controller

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/notify"
)

// notifyWatch follows the notification ConfigMap and Secret of one namespace, or of each.
type notifyWatch struct {
	api       *api
	log       *slog.Logger
	namespace string
	// selfService means that these are the configurations of Rollouts' namespaces, other than except.
	selfService bool
	except      string

	current atomic.Pointer[notifyEdition]
}

// notifyEdition is the configurations at one time. configs is by namespace, and nil until the first look.
type notifyEdition struct {
	configs    map[string]*notifyConfig
	superseded chan struct{}
}

type notifyConfig struct {
	*notify.Config
	configMap *corev1.ConfigMap
	secret    *corev1.Secret
	// told is set once the faults are in an Event.
	told atomic.Bool
}

func newNotifyWatch(api *api, log *slog.Logger, namespace string) *notifyWatch {
	w := &notifyWatch{api: api, log: log, namespace: namespace}
	w.current.Store(&notifyEdition{superseded: make(chan struct{})})
	return w
}

func (w *notifyWatch) run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	changed := make(chan struct{}, 1)
	var configMaps, secrets atomic.Pointer[cache.Store]
	running.Go(func() { w.follow(ctx, "configmaps", notify.ConfigMapName, &corev1.ConfigMap{}, &configMaps, changed) })
	followSecrets := sync.OnceFunc(func() {
		running.Go(func() { w.follow(ctx, "secrets", notify.SecretName, &corev1.Secret{}, &secrets, changed) })
	})
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
		if configMaps.Load() == nil {
			continue
		}
		used := slices.DeleteFunc(listOf[*corev1.ConfigMap](configMaps.Load()), func(c *corev1.ConfigMap) bool {
			return len(c.Data) == 0 || c.Namespace == w.except
		})
		if len(used) > 0 {
			if followSecrets(); secrets.Load() == nil {
				continue
			}
		}
		w.publish(used, listOf[*corev1.Secret](secrets.Load()))
	}
}

func listOf[T any](store *cache.Store) (objects []T) {
	if store != nil {
		for _, item := range (*store).List() {
			objects = append(objects, item.(T))
		}
	}
	return objects
}

// follow sets into once the objects of that name are known, or cannot be. A refusal leaves the last that were seen.
func (w *notifyWatch) follow(ctx context.Context, resource, name string, example runtime.Object, into *atomic.Pointer[cache.Store], changed chan<- struct{}) {
	source := cache.NewListWatchFromClient(w.api.watches.builtin.CoreV1().RESTClient(), resource, w.namespace, fields.OneTermEqualSelector(metav1.ObjectNameField, name))
	handler := cache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { signal(changed) }, UpdateFunc: func(_, _ any) { signal(changed) }, DeleteFunc: func(any) { signal(changed) },
	}
	for warned, again := false, true; again; again = delay.Passed(ctx, optionalRetry) {
		informer := cache.NewSharedIndexInformer(source, example, 0, nil)
		err := whileServed(ctx, informer, handler, func(usable bool) {
			if usable {
				warned = false
				into.Store(new(informer.GetStore()))
				signal(changed)
			}
		})
		if ctx.Err() == nil && !warned {
			warned = true
			w.log.Warn("Cannot follow the notification settings", "cause", err.Error())
		}
		into.CompareAndSwap(nil, new(informer.GetStore()))
		signal(changed)
	}
}

// publish pairs each ConfigMap with the Secret of its own namespace, and with no other.
func (w *notifyWatch) publish(configMaps []*corev1.ConfigMap, secrets []*corev1.Secret) {
	secretIn := map[string]*corev1.Secret{}
	for _, secret := range secrets {
		secretIn[secret.Namespace] = secret
	}
	last, configs := w.current.Load(), map[string]*notifyConfig{}
	for _, configMap := range configMaps {
		config, secret := last.configs[configMap.Namespace], secretIn[configMap.Namespace]
		if config == nil || !config.isFrom(configMap, secret) {
			config = w.load(configMap, secret)
		}
		configs[configMap.Namespace] = config
	}
	if last.configs == nil || !maps.Equal(configs, last.configs) {
		w.current.Store(&notifyEdition{configs: configs, superseded: make(chan struct{})})
		close(last.superseded)
	}
}

func secretData(secret *corev1.Secret) map[string][]byte {
	if secret == nil {
		return nil
	}
	return secret.Data
}

func (c *notifyConfig) isFrom(configMap *corev1.ConfigMap, secret *corev1.Secret) bool {
	return c.configMap.UID == configMap.UID && maps.Equal(c.configMap.Data, configMap.Data) &&
		maps.EqualFunc(secretData(c.secret), secretData(secret), slices.Equal)
}

func (w *notifyWatch) load(configMap *corev1.ConfigMap, secret *corev1.Secret) *notifyConfig {
	tenant := ""
	if w.selfService {
		tenant = configMap.Namespace
	}
	config := &notifyConfig{Config: notify.Load(configMap.Data, secretData(secret), tenant), configMap: configMap, secret: secret}
	log := w.log.With("configmap", keyOf(configMap).String())
	log.Info("Read the notification settings")
	for _, fault := range config.Faults {
		log.Warn("Fault in the notification settings", "fault", fault)
	}
	return config
}

// awaitFirst returns when the settings have been read or refused, or when ctx ends.
func (w *notifyWatch) awaitFirst(ctx context.Context) {
	if edition := w.current.Load(); edition.configs == nil {
		select {
		case <-edition.superseded:
		case <-ctx.Done():
		}
	}
}

// ringOnChange asks for a pass over the area's Rollouts whose settings change, or are first known.
func (w *notifyWatch) ringOnChange(ctx context.Context, c *caches, last *notifyEdition) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-last.superseded:
		}
		next := w.current.Load()
		for _, key := range c.rollouts.GetStore().ListKeys() {
			name, _ := cache.ParseObjectName(key) // The store made the key.
			if source := w.sourceFor(name.Namespace); last.configs == nil || last.configs[source] != next.configs[source] {
				c.wake.rollouts.ringAt(types.NamespacedName(name), routine)
			}
		}
		last = next
	}
}

// sourceFor returns the namespace whose settings this watch has for the Rollouts of a namespace.
func (w *notifyWatch) sourceFor(namespace string) string {
	if w.selfService {
		return namespace
	}
	return w.namespace
}
