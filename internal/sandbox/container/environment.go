package container

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// table reads the data of a ConfigMap or of a Secret.
type table func(name string) (map[string]string, error)

// sources are the objects that a pod's variables can come from.
type sources struct {
	configMap, secret table
	allocatable       func() (corev1.ResourceList, error)
}

func apiSources(ctx context.Context, client kubernetes.Interface, pod *corev1.Pod) sources {
	core := client.CoreV1()
	return sources{
		configMap: func(name string) (map[string]string, error) {
			configMap, err := core.ConfigMaps(pod.Namespace).Get(ctx, name, metav1.GetOptions{})
			return configMap.Data, err
		},
		secret: func(name string) (map[string]string, error) {
			secret, err := core.Secrets(pod.Namespace).Get(ctx, name, metav1.GetOptions{})
			data := map[string]string{}
			for key, value := range secret.Data {
				data[key] = string(value)
			}
			return data, err
		},
		allocatable: func() (corev1.ResourceList, error) {
			node, err := core.Nodes().Get(ctx, pod.Spec.NodeName, metav1.GetOptions{})
			return node.Status.Allocatable, err
		},
	}
}

// errAbsent is for an optional reference to something that does not exist: the variable is left as it was.
var errAbsent = errors.New("absent")

// environment takes envFrom and then env, each in order; a later value replaces an earlier one.
func environment(pod *corev1.Pod, spec *corev1.Container, address netip.Addr, from sources) (map[string]string, error) {
	env := map[string]string{}
	for _, source := range spec.EnvFrom {
		var data map[string]string
		var err error
		if ref := source.ConfigMapRef; ref != nil {
			data, err = from.configMap.all(ref.Name, ref.Optional)
		} else {
			data, err = from.secret.all(source.SecretRef.Name, source.SecretRef.Optional)
		}
		if err != nil {
			return nil, fmt.Errorf("envFrom: %w", err)
		}
		for key, value := range data {
			env[source.Prefix+key] = value
		}
	}
	for _, variable := range spec.Env {
		var value string
		var err error
		switch ref := variable.ValueFrom; {
		case ref == nil:
			value = expand(variable.Value, env)
		case ref.ConfigMapKeyRef != nil:
			value, err = from.configMap.one(ref.ConfigMapKeyRef.Name, ref.ConfigMapKeyRef.Key, ref.ConfigMapKeyRef.Optional)
		case ref.SecretKeyRef != nil:
			value, err = from.secret.one(ref.SecretKeyRef.Name, ref.SecretKeyRef.Key, ref.SecretKeyRef.Optional)
		case ref.FieldRef != nil:
			value, err = fieldValue(pod, ref.FieldRef.FieldPath, address)
		case ref.ResourceFieldRef != nil:
			value, err = resourceValue(pod, spec, ref.ResourceFieldRef, from)
		default:
			err = errors.New("the sandbox does not know this kind of valueFrom")
		}
		if err == nil {
			env[variable.Name] = value
		} else if !errors.Is(err, errAbsent) {
			return nil, fmt.Errorf("variable %s: %w", variable.Name, err)
		}
	}
	return env, nil
}

func (read table) all(name string, optional *bool) (map[string]string, error) {
	data, err := read(name)
	if apierrors.IsNotFound(err) && optional != nil && *optional {
		return nil, nil
	}
	return data, err
}

func (read table) one(name, key string, optional *bool) (string, error) {
	data, err := read.all(name, optional)
	switch value, found := data[key]; {
	case err != nil || found:
		return value, err
	case optional != nil && *optional:
		return "", errAbsent
	}
	return "", fmt.Errorf("%q has no key %q", name, key)
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces $(NAME) if it is defined, and $$ with $.
func expand(text string, env map[string]string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if value, defined := env[match[2:len(match)-1]]; defined {
			return value
		}
		return match
	})
}

// fieldValue gives the pod's IP as the address that its process can bind. The one in its status is not local.
func fieldValue(pod *corev1.Pod, field string, address netip.Addr) (string, error) {
	field, key, _ := strings.Cut(strings.TrimSuffix(field, "']"), "['")
	value, known := map[string]string{
		"metadata.name":           pod.Name,
		"metadata.namespace":      pod.Namespace,
		"metadata.uid":            string(pod.UID),
		"metadata.labels":         pod.Labels[key],
		"metadata.annotations":    pod.Annotations[key],
		"spec.nodeName":           pod.Spec.NodeName,
		"spec.serviceAccountName": pod.Spec.ServiceAccountName,
		"status.podIP":            address.String(),
		"status.podIPs":           address.String(),
		"status.hostIP":           "127.0.0.1",
		"status.hostIPs":          "127.0.0.1",
	}[field]
	if !known {
		return "", fmt.Errorf("the sandbox does not know the field %s", field)
	}
	return value, nil
}

// resourceValue rounds up, and takes the node's allocatable amount for a limit that is not set.
func resourceValue(pod *corev1.Pod, spec *corev1.Container, ref *corev1.ResourceFieldSelector, from sources) (string, error) {
	if ref.ContainerName != "" {
		all := slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)
		i := slices.IndexFunc(all, func(c corev1.Container) bool { return c.Name == ref.ContainerName })
		if i < 0 {
			return "", fmt.Errorf("the pod has no container %q", ref.ContainerName)
		}
		spec = &all[i]
	}
	kind, text, _ := strings.Cut(ref.Resource, ".")
	name := corev1.ResourceName(text)
	quantity := spec.Resources.Requests[name]
	if kind == "limits" {
		if quantity = spec.Resources.Limits[name]; quantity.IsZero() {
			allocatable, err := from.allocatable()
			if err != nil {
				return "", err
			}
			quantity = allocatable[name]
		}
	}
	amount, unit := quantity.MilliValue(), ref.Divisor.MilliValue()
	if unit == 0 {
		unit = 1000
	}
	return strconv.FormatInt((amount+unit-1)/unit, 10), nil
}
