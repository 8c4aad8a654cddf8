package controller

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
)

// listWatch feeds an informer with the objects of a namespace, or of all, that match a label selector.
func listWatch(client rest.Interface, resource, namespace, selector string) *cache.ListWatch {
	request := func(o metav1.ListOptions) *rest.Request {
		o.LabelSelector = selector
		return client.Get().Namespace(namespace).Resource(resource).VersionedParams(&o, metav1.ParameterCodec)
	}
	return &cache.ListWatch{
		ListWithContextFunc: inPages(func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			return request(o).Do(ctx).Get()
		}),
		WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			if o.Watch = true; client.APIVersion() == rolloutResource.GroupVersion() {
				return watchArgo(ctx, request(o))
			}
			return request(o).Watch(ctx)
		},
	}
}

// inPages is for an API server that cannot stream the first state of a watch. An informer would ask it for
// any version, which it answers with all objects at once, and would trim none until it had them all.
func inPages(list pager.ListPageFunc) cache.ListWithContextFunc {
	pages := pager.New(func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
		page, err := list(ctx, o)
		if err != nil {
			return nil, err
		}
		return page, meta.EachListItem(page, func(item runtime.Object) error {
			_, err := trim(item)
			return err
		})
	})
	// The newest version is as good as any that the informer asks for.
	return func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
		all, _, err := pages.ListWithAlloc(ctx, metav1.ListOptions{})
		return all, err
	}
}
