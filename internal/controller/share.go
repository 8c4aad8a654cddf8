package controller

import (
	"hash/maphash"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Cached objects repeat each other, and the smallest map takes over 300 bytes. Since nobody changes a cached
// object, equal values can be one. A table remembers the last value for each hash: it finds those that are
// common or close together, never grows, and needs no cleaning.
const (
	tableSlots = 2048
	// These bound what a table keeps alive.
	maxSharedText = 128
	maxSharedMap  = 1024
)

var (
	tableSeed     = maphash.MakeSeed()
	texts         table[string]
	textMaps      table[map[string]string]
	resourceLists table[corev1.ResourceList]
)

type table[T any] struct {
	mu    sync.Mutex
	slots [tableSlots]T
}

// find returns the remembered value if it is the same, and otherwise remembers a new one.
func (t *table[T]) find(hash uint64, same func(T) bool, create func() T) T {
	t.mu.Lock()
	defer t.mu.Unlock()
	slot := &t.slots[hash%tableSlots]
	if !same(*slot) {
		*slot = create()
	}
	return *slot
}

func sharedText[S ~string](s S) S {
	text := string(s)
	if text == "" || len(text) > maxSharedText {
		return s
	}
	return S(texts.find(maphash.String(tableSeed, text), func(known string) bool { return known == text }, func() string { return text }))
}

// sharedMap never writes to m, which may be shared already.
func sharedMap(m map[string]string) map[string]string {
	var hash uint64
	size := 0
	for key, value := range m {
		hash += maphash.Comparable(tableSeed, [2]string{key, value})
		size += len(key) + len(value)
	}
	if len(m) == 0 || size > maxSharedMap {
		return m
	}
	return textMaps.find(hash, func(known map[string]string) bool { return maps.Equal(known, m) }, func() map[string]string {
		fresh := make(map[string]string, len(m))
		for key, value := range m {
			fresh[sharedText(key)] = sharedText(value)
		}
		return fresh
	})
}

func sharedResources(list corev1.ResourceList) corev1.ResourceList {
	type entry struct {
		corev1.ResourceName
		resource.Quantity
	}
	if len(list) == 0 {
		return list
	}
	var hash uint64
	for name, quantity := range list {
		hash += maphash.Comparable(tableSeed, entry{name, quantity})
	}
	return resourceLists.find(hash, func(known corev1.ResourceList) bool { return maps.Equal(known, list) }, func() corev1.ResourceList { return list })
}

func shareMetadata(meta *metav1.ObjectMeta) {
	meta.Namespace, meta.Labels, meta.Annotations = sharedText(meta.Namespace), sharedMap(meta.Labels), sharedMap(meta.Annotations)
	for i := range meta.OwnerReferences {
		owner := &meta.OwnerReferences[i]
		owner.APIVersion, owner.Kind, owner.Name, owner.UID = sharedText(owner.APIVersion), sharedText(owner.Kind), sharedText(owner.Name), sharedText(owner.UID)
	}
}

func shareSelector(selector *metav1.LabelSelector) {
	if selector != nil {
		selector.MatchLabels = sharedMap(selector.MatchLabels)
	}
}

func shareTemplate(template *corev1.PodTemplateSpec) {
	shareMetadata(&template.ObjectMeta)
	template.Spec.NodeSelector = sharedMap(template.Spec.NodeSelector)
	for _, containers := range [][]corev1.Container{template.Spec.InitContainers, template.Spec.Containers} {
		for i := range containers {
			resources := &containers[i].Resources
			resources.Requests, resources.Limits = sharedResources(resources.Requests), sharedResources(resources.Limits)
		}
	}
}
